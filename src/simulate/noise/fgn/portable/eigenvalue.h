/* Evaluating the closed form of series.h, in f64. */
#ifndef HST_SIMULATE_NOISE_FGN_PORTABLE_EIGENVALUE_H
#define HST_SIMULATE_NOISE_FGN_PORTABLE_EIGENVALUE_H

#include "simulate/noise/fgn/portable/series.h"

/* These are in stages, which the CPU takes in loops of their own to hide their latency. */
INLINE lanes fgn_frequency(const hst_fgn_series *series, lanes k)
{
    return vmax(k, vsplat(1)) * series->inverse_size;
}

INLINE lanes fgn_power(const hst_fgn_series *series, lanes log_frequency)
{
    return vexp(series->power * log_frequency);
}

/* For k from 0 to M / 2, with the sine of pi v and `fgn_power`. `low_tail` is its entry of
 * `low_tails`, if it has one. With `summed` the result is over 4 s, as fgn.h explains. */
INLINE lanes fgn_eigenvalue(const hst_fgn_series *series, lanes k, lanes sine, lanes power,
                            lanes low_tail, int summed)
{
    lanes v = fgn_frequency(series, k);
    lanes s = sine * sine;
    lanes inverse = 1 / s;
    lanes square = v * v;
    lanes even = vsplat(0);
    lanes odd = vsplat(0);
    UNROLL
    for (int term = ALIAS_TERMS - 2; term >= 0; term -= 2) {
        even = vfma(even, square * square, vsplat(series->aliases[term]));
        odd = vfma(odd, square * square, vsplat(series->aliases[term + 1]));
    }
    lanes tail = vsplat(0);
    UNROLL
    for (int term = TAIL_TERMS - 1; term >= 0; term--)
        tail = vfma(tail, inverse, vsplat(series->tails[term]));
    tail = vselect(k < LOW_FREQUENCIES, low_tail, tail * inverse);
    lanes nearest = series->density * power / square;
    lanes sign = 1 - 2 * (k - 2 * vfloor(k / 2));
    lanes value = s * (nearest + vfma(odd, square, even)) - sign * tail;
    return vselect(k == 0, vsplat(series->first), summed ? value * inverse / 4 : value);
}

#endif
