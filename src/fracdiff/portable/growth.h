/* How far the inverse may let rounding grow. recursion.c has the estimate. */
#ifndef HST_FRACDIFF_PORTABLE_GROWTH_H
#define HST_FRACDIFF_PORTABLE_GROWTH_H

/* Where running sums do the growing, the differences are exact or rounded at the size of the steps,
 * so the estimate is high by the ratio of a series' level to its steps. */
#define ERROR_LIMIT(is_f32, integer_order, d) \
    ((is_f32) ? 1e-2 : (integer_order) > 0 || (d) == floor(d) ? 1e-6 : 1e-9)

/* At these orders the weights after the first are negative and sum to -1 or more, so the impulse
 * response lies between 0 and 1. */
#define CANNOT_GROW(d, steps) ((d) >= 0 && (d) <= 1 && (steps) <= 1 << 22)

#endif
