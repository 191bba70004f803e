/* Which of a model's times and components a plan keeps. */
#ifndef HST_SIMULATE_SINKS_SELECTION_H
#define HST_SIMULATE_SINKS_SELECTION_H

#include "simulate/model.h"

typedef struct hst_selection {
    bool is_noise; /* time 0 has no value, as for a noise or a list of events */
    int64_t steps; /* up to the last value that is kept */
    int64_t length;
    int64_t every;
    int32_t *marks; /* the steps that are kept, or NULL if `every` says */

    bool has_noise; /* a driving noise is kept */
    int output_count;
    int places[HST_MAX_OUTPUTS]; /* of the model's components, then its noises; -1 if not kept */
    size_t component_count;
    const char *components[HST_MAX_OUTPUTS];
} hst_selection;

/* As the options' `components`, this very string keeps a model's first, whatever its name. */
extern const char hst_first_component[];

/* Fills a zeroed selection. The caller frees `marks`, also after a failure. */
hst_status hst_selection_read(const hst_simulation_options *options, const hst_setup *setup,
                              const hst_model_needs *needs, hst_selection *selection,
                              hst_error *error);

/* How many steps lie before value `index`. */
int64_t hst_selection_step(const hst_selection *selection, int64_t index);

#endif
