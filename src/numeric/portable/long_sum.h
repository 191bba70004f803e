/* A sum kept in two parts by Knuth's two-sum, so that millions of terms lose nothing in f32. */
#ifndef HST_NUMERIC_PORTABLE_LONG_SUM_H
#define HST_NUMERIC_PORTABLE_LONG_SUM_H

#include "numeric/portable/special.h"

typedef struct long_sum {
    lanes high; /* the sum, rounded */
    lanes low;
} long_sum;

INLINE long_sum long_sum_of(lanes value)
{
    long_sum sum = {value, vsplat(0)};
    return sum;
}

INLINE void long_sum_add(long_sum *sum, mask wanted, lanes term)
{
    lanes rounded = sum->high + term;
    lanes taken = rounded - sum->high;
    lanes lost = sum->low + ((sum->high - (rounded - taken)) + (term - taken));
    lanes high = rounded + lost;
    sum->high = vselect(wanted, high, sum->high);
    sum->low = vselect(wanted, lost - (high - rounded), sum->low);
}

INLINE lanes long_sum_difference(long_sum a, long_sum b)
{
    return (a.high - b.high) + (a.low - b.low);
}

/* The least number that is not under a positive sum. */
INLINE lanes long_sum_rounded_up(long_sum sum)
{
    return vselect(sum.low > 0, sum.high + sum.high * (REAL(1.25) * EPSILON), sum.high);
}

#endif
