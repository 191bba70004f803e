/* The arguments that describe a simulation, read into the library's options. */
#ifndef HURSTLE_CLI_COMMANDS_SIMULATE_MODEL_ARGUMENTS_H
#define HURSTLE_CLI_COMMANDS_SIMULATE_MODEL_ARGUMENTS_H

#include "support/arguments.h"
#include "support/build.h"

typedef struct model_arguments {
    hst_simulation_options options;
    const char *times_text;
    const char *weights_text;
    word_list component_names;
    build_flags build;

    hst_program_options program;
    hst_parameter *parameters;
    hst_array *arrays;
    double *times;
    char *components;
    struct model_arguments *members; /* options.mix_count of them */
    const hst_simulation_options **member_options;
    double *weights;
} model_arguments;

/* Completes `options` from MODEL name=value ... [+ MODEL ...], and the members above. Call
 * model_arguments_free on failure too. */
hst_status model_arguments_read(model_arguments *model, const word_list *operands,
                                const option_spec *spec, hst_error *error);
void model_arguments_free(model_arguments *model);

/* What the arguments show of the draws, for checks before the plan is made. */
typedef struct foreseen_draws {
    bool may_vary;
    int64_t count; /* the length of the shortest array that is known to hold draws, or 0 */
} foreseen_draws;

hst_status model_arguments_foresee(const model_arguments *model, foreseen_draws *draws,
                                   hst_error *error);

/* Refuses an output, which may be NULL, that would replace the model's file or an array's. */
hst_status model_arguments_spare(const model_arguments *model, const char *path, hst_error *error);

#endif
