/* Making a counterexample smaller, while it fails in the same way. */
#ifndef HST_PROVE_SHRINK_H
#define HST_PROVE_SHRINK_H

#include "prove/inputs.h"

/* `outcome` is how `inputs` fail, before and after. */
void hst_inputs_shrink(hst_region *region, hst_inputs *inputs, hst_ir_outcome *outcome,
                       int64_t step_limit);

#endif
