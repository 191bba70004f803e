/* Interval arithmetic over Stage C's scalars. */
#ifndef HST_LANG_EMIT_INTERVAL_H
#define HST_LANG_EMIT_INTERVAL_H

#include "lang/ir.h"

/* The ends are included, and a long double holds each integer exactly. A float that may be infinite
 * or NaN has both ends infinite. */
typedef struct hst_interval {
    long double low;
    long double high;
} hst_interval;

hst_interval hst_interval_full(hst_dtype dtype);
hst_interval hst_interval_point(hst_dtype dtype, hst_ir_value value);
hst_interval hst_interval_join(hst_interval a, hst_interval b);

/* Whether it lies in an integer type's range. */
bool hst_interval_fits(hst_interval range, hst_dtype dtype);

/* The values of an operation that is not lazy, as if its integer type had no ends. */
hst_interval hst_interval_apply(const hst_ir_expr *expr, const hst_interval *operands);

#endif
