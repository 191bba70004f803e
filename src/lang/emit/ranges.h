/* Hoisting a nest's checks into its launch. Once the scalars are known, interval arithmetic often
 * shows that no check can fail in any iteration, and the kernel that has none may run. It needs no
 * solver. Both calls are thread-safe, and say no when in doubt or out of memory. */
#ifndef HST_LANG_EMIT_RANGES_H
#define HST_LANG_EMIT_RANGES_H

#include "lang/emit/survey.h"

/* `values` are those of a launch that passed, for which the nest is not empty. A model's floats
 * vary from path to path, so theirs are not read. */
bool hst_ranges_settle(const hst_survey *survey, const hst_ir_function *stage, int nest,
                       const hst_ir_value *values);

/* A guess at whether any launch could. A wrong one costs only time, but it shapes code that is
 * kept, so `lacks_memory` is set if that was the reason. */
bool hst_ranges_may_settle(const hst_survey *survey, const hst_ir_function *stage, int nest,
                           bool *lacks_memory);

#endif
