/* Concrete inputs of a stage, and replaying them.
 *
 * As text they are words: "n=3" for a scalar, "x[*]=1" for all of an array, "x[2]=0" for an element
 * by its flat index, and "@0:5,2" for an iteration, by its nest and counters. All else is 0. */
#ifndef HST_PROVE_INPUTS_H
#define HST_PROVE_INPUTS_H

#include "lang/interpret.h"
#include "prove/region.h"

/* A scalar's value, or an array's wherever it has no element listed. */
typedef struct hst_input {
    hst_ir_value value;
    HST_LIST(hst_ir_element) elements;
} hst_input;

typedef struct hst_inputs {
    const hst_ir_function *stage;
    hst_input *parameters;
    /* If the whole stage takes too long, these iterations are run alone. */
    hst_ir_iteration iterations[2];
    int iteration_count;
} hst_inputs;

hst_inputs hst_inputs_create(hst_region *region, const hst_ir_function *stage);

/* Replaces an element that is already listed. */
void hst_inputs_set_element(hst_region *region, hst_input *input, int64_t offset,
                            hst_ir_value value);

const char *hst_inputs_text(hst_region *region, const hst_inputs *inputs);
hst_status hst_inputs_parse(hst_region *region, const char *text, hst_inputs *inputs,
                            hst_error *error);

/* Whether the stage failed, by a check that is no launch condition or by a race. `is_alone`, unless
 * NULL, is whether it took the listed iterations alone to get there. */
bool hst_inputs_replay(hst_region *region, const hst_inputs *inputs, int64_t step_limit,
                       hst_ir_outcome *outcome, bool *is_alone);

/* The arrays' extents, by parameter; NULL if a launch would be refused or fail at once. */
typedef int64_t hst_extents[HST_MAX_RANK];
hst_extents *hst_inputs_extents(hst_region *region, const hst_inputs *inputs);

/* Whether a launch with all its scalars at some one small value is accepted. */
bool hst_inputs_find_launch(hst_region *region, const hst_ir_function *stage);

#endif
