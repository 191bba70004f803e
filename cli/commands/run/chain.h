/* The stages that `hurstle run` is to run, and which of their parameters each argument is for. */
#ifndef HURSTLE_CLI_COMMANDS_RUN_CHAIN_H
#define HURSTLE_CLI_COMMANDS_RUN_CHAIN_H

#include "support/arguments.h"

/* "name=value", "name=@FILE" or, after --out, "name=FILE". The name may be "stage.name". */
typedef struct assignment {
    const char *word;
    char *name;
    const char *value; /* without the @ */
    bool is_file;
    bool is_output;
    bool is_used;
} assignment;

/* One parameter of one stage in the chain. */
typedef struct place {
    size_t stage;
    const hst_stage_parameter *parameter;
    assignment *from; /* NULL if it flows from stage to stage, or is inferred */
    assignment *to;
} place;

typedef struct chain {
    const hst_stage **stages;
    size_t stage_count;
    place *places; /* by stage, and then in the order of the source */
    size_t place_count;
    assignment *assignments;
    size_t assignment_count;
} chain;

/* `names_of_stages` is "STAGE[,STAGE...]". `outputs` are the words after --out, among which there
 * may be more arguments. Call chain_free on failure too. */
hst_status chain_resolve(chain *line, const hst_program *program, const char *names_of_stages,
                         const word_list *arguments, const word_list *outputs, hst_error *error);
void chain_free(chain *line);

#endif
