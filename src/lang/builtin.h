/* The functions that Stage C has built in: <math.h>, and random numbers.
 *
 * None has a check. Operands and result are all HST_F64 or, for the form whose name has an f added,
 * all HST_F32, except where a comment says otherwise. The front end rewrites the rest of <math.h>
 * in terms of these: lround is a checked conversion of round, and abs is HST_IR_ABS. */
#ifndef HST_LANG_BUILTIN_H
#define HST_LANG_BUILTIN_H

#include "lang/scalar.h"

typedef enum hst_ir_builtin {
    /* One operand. */
    HST_IR_FABS,
    HST_IR_SQRT,
    HST_IR_CBRT,
    HST_IR_FLOOR,
    HST_IR_CEIL,
    HST_IR_TRUNC,
    HST_IR_ROUND,
    HST_IR_RINT,
    HST_IR_EXP,
    HST_IR_EXP2,
    HST_IR_EXPM1,
    HST_IR_LOG,
    HST_IR_LOG2,
    HST_IR_LOG10,
    HST_IR_LOG1P,
    HST_IR_LOGB,
    HST_IR_SIN,
    HST_IR_COS,
    HST_IR_TAN,
    HST_IR_ASIN,
    HST_IR_ACOS,
    HST_IR_ATAN,
    HST_IR_SINH,
    HST_IR_COSH,
    HST_IR_TANH,
    HST_IR_ASINH,
    HST_IR_ACOSH,
    HST_IR_ATANH,
    HST_IR_ERF,
    HST_IR_ERFC,
    HST_IR_TGAMMA,
    HST_IR_LGAMMA,
    /* Two. */
    HST_IR_FMIN,
    HST_IR_FMAX,
    HST_IR_FDIM,
    HST_IR_FMOD,
    HST_IR_IEEE_REMAINDER, /* remainder() */
    HST_IR_COPYSIGN,
    HST_IR_NEXTAFTER,
    HST_IR_POW,
    HST_IR_HYPOT,
    HST_IR_ATAN2,
    HST_IR_LDEXP, /* the second is HST_I32 */
    /* Three. */
    HST_IR_FMA,
    /* HST_BOOL, of one float of either type. Their names never take an f. */
    HST_IR_ISNAN,
    HST_IR_ISINF,
    HST_IR_ISFINITE,
    HST_IR_ISNORMAL,
    HST_IR_SIGNBIT,
    /* Of (HST_U64 seed, HST_U32 stream, HST_U64 index), as <hurstle/stage.h> defines them. */
    HST_IR_UNIFORM,
    HST_IR_NORMAL,
    HST_IR_BUILTIN_COUNT,
} hst_ir_builtin;

/* The name of the double form, such as "sqrt" or "hst_uniform". */
const char *hst_ir_builtin_name(hst_ir_builtin builtin);
int hst_ir_builtin_arity(hst_ir_builtin builtin);

/* By the host's libm. `dtype` is the float type that it works in. */
hst_ir_value hst_ir_builtin_apply(hst_ir_builtin builtin, hst_dtype dtype,
                                  const hst_ir_value *operands);

#endif
