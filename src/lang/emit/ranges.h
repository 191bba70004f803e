/* Hoisting a nest's checks into its launch. Once the scalars are known, interval arithmetic often
 * shows that no check can fail in any iteration, and the kernel that has none may run. It needs no
 * solver. Both calls are thread-safe, and conservative: they return false if they run out of steps
 * or memory. */
#ifndef HST_LANG_EMIT_RANGES_H
#define HST_LANG_EMIT_RANGES_H

#include "lang/emit/analysis.h"

/* `values` are those of a launch that passed, for which the nest is not empty. A model's floats
 * vary from path to path, so theirs are not read. */
bool hst_ranges_prove(const hst_analysis *analysis, const hst_ir_function *stage, int nest,
                      const hst_ir_value *values);

/* Predicts whether hst_ranges_prove can succeed for any launch, by trying made-up scalars. A wrong
 * answer costs only speed, but it decides which kernels are emitted and stored, so running out of
 * memory is reported in `lacks_memory`. */
bool hst_ranges_may_prove(const hst_analysis *analysis, const hst_ir_function *stage, int nest,
                          bool *lacks_memory);

#endif
