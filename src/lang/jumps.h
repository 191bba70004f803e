/* Where a model's paths may jump as one of its inputs moves. A derivative taken along the path
 * misses such a jump, and so is biased. */
#ifndef HST_LANG_JUMPS_H
#define HST_LANG_JUMPS_H

#include "lang/ir.h"

enum { HST_JUMP_INPUTS = 32 };

/* A set of inputs, with a bit for each. */
typedef uint32_t hst_input_set;

/* The inputs that each of a step's arguments depends on, before the first step. */
typedef struct hst_step_inputs {
    hst_input_set states[HST_JUMP_INPUTS];
    hst_input_set noise;
    hst_input_set parameters[HST_JUMP_INPUTS]; /* the step's own */
} hst_step_inputs;

/* For each input, gives a comparison, conversion or call that jumps and may depend on it, or NULL
 * if the paths are continuous in it. What only a check reads does not count. It may find a jump
 * that no run meets, and misses none. It recurses, so needs HST_IR_STACK_BYTES. */
hst_status hst_ir_find_jumps(const hst_ir_program *program, const hst_ir_function *step,
                             const hst_step_inputs *inputs,
                             const hst_ir_expr *jumps[HST_JUMP_INPUTS], hst_error *error);

#endif
