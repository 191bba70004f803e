/* Poisson variates of any mean from 0 up: by inversion under a mean of 10, and from there by
 * transformed rejection (Hormann, "The transformed rejection method for generating Poisson random
 * variables", 1993). */
#ifndef HST_NUMERIC_PORTABLE_POISSON_H
#define HST_NUMERIC_PORTABLE_POISSON_H

#include "numeric/portable/draws.h"

/* Small uniforms, which have the most digits, give the rare large counts. */
INLINE lanes poisson_by_inversion(draws *random, mask wanted, lanes mean)
{
    lanes u = draw_uniform(random, wanted);
    lanes count = vsplat(0);
    mask more = wanted & (u < mean);
    if (!vany(more))
        return count;
    lanes tail = -vexpm1(-mean);
    lanes mass = vexp(-mean) * mean;
    more &= u < tail;
    for (real k = 1; vany(more); k++) {
        count = vselect(more, vsplat(k), count);
        tail -= mass;
        mass *= mean / (k + 1);
        /* Past the mean the tail is under 8 times its first term. Capping it there ends the loop in
         * spite of rounding. */
        more &= (u < tail) & ((k < mean) | (u < 8 * mass));
    }
    return count;
}

/* ln P(N = count). Stirling's series is taken at count + 9 for a count under 10. */
INLINE lanes poisson_log_mass(lanes count, lanes mean)
{
    mask is_small = count < 10;
    lanes n = vselect(is_small, count + 9, count);
    lanes excess = (n - mean) / mean;
    lanes deviance = n * log_remainder(excess, 1) + (n - mean) * excess;
    lanes inverse = 1 / (n * n);
    lanes series = (REAL(1.0) / 12 - inverse * (REAL(1.0) / 360 - inverse / 1260)) / n;
    lanes ratio = vsplat(1);
    for (int i = 1; i <= 9; i++)
        ratio *= vselect(is_small, (count + (real)i) / mean, vsplat(1));
    return vlog(ratio / vsqrt(2 * PI * n)) - deviance - series;
}

INLINE lanes poisson_by_rejection(draws *random, mask wanted, lanes mean)
{
    lanes b = REAL(0.931) + REAL(2.53) * vsqrt(mean);
    lanes a = REAL(0.02483) * b - REAL(0.059);
    lanes sure = REAL(0.9277) - REAL(3.6224) / (b - 2);
    lanes hat = REAL(1.1239) + REAL(1.1328) / (b - REAL(3.4));
    lanes mode = vfloor(mean);
    lanes count = vsplat(0);
    for (mask pending = wanted; vany(pending);) {
        philox_block bits = draw_words(random, pending);
        lanes u = uniform_from(random, bits.word[0]) - REAL(0.5);
        lanes v = uniform_from(random, bits.word[1]);
        lanes edge = vmax(REAL(0.5) - vabs(u), vsplat(EPSILON));
        lanes offset = vfloor((2 * a / edge + b) * u + (mean - mode) + REAL(0.43));
        count = vselect(pending, mode + offset, count);
        pending &= (edge < REAL(0.07)) | (v > sure);
        if (vany(pending))
            pending &= (count < 0) | ((edge < REAL(0.013)) & (v > edge)) |
                       (vlog(v * hat / (a / (edge * edge) + b)) > poisson_log_mass(count, mean));
    }
    return count;
}

ROUTINE lanes draw_poisson(draws *random, mask wanted, lanes mean)
{
    mask is_small = mean < 10;
    lanes count = vsplat(0);
    if (vany(wanted & is_small))
        count = poisson_by_inversion(random, wanted & is_small, mean);
    if (vany(wanted & vnot(is_small)))
        count =
            vselect(is_small, count, poisson_by_rejection(random, wanted & vnot(is_small), mean));
    return count;
}

#endif
