/* Gamma variates of scale 1 and any shape from 0 up (Marsaglia and Tsang, 2000).
 *
 * With d = shape - 1/3 and y = Z / sqrt(9d), d (1 + y)^3 is kept if ln U < 3d r(y), where r is
 * ln(1 + y) less its first three terms: their test, in a form that does not cancel at large shapes.
 * A shape under 1 is raised by 1, and the result multiplied by U^(1 / shape). */
#ifndef HST_NUMERIC_PORTABLE_GAMMA_H
#define HST_NUMERIC_PORTABLE_GAMMA_H

#include "numeric/portable/draws.h"

INLINE lanes gamma_centre(lanes shape)
{
    return vselect(shape < 1, shape + 1, shape) - REAL(1.0) / 3;
}

/* Gives y. The variate is d (1 + y)^3 e^log_factor. */
INLINE lanes draw_gamma_root(draws *random, mask wanted, lanes shape, lanes *log_factor)
{
    mask is_raised = shape < 1;
    lanes d = gamma_centre(shape);
    lanes width = 1 / vsqrt(9 * d);
    lanes kept = vsplat(0);
    lanes spare = vsplat(1);
    for (mask pending = wanted; vany(pending);) {
        philox_block bits = draw_words(random, pending);
        lanes y = vmax(normals_from(random, bits.word[0], bits.word[1]).re * width, vsplat(-1));
        kept = vselect(pending, y, kept);
        if (vany(is_raised))
            spare = vselect(pending, exponential_from(random, bits.word[3]), spare);
        /* This tests for rejection, not acceptance, so that a NaN ends the loop. */
        pending &= exponential_from(random, bits.word[2]) <= -3 * d * log_remainder(y, 3);
    }
    *log_factor = vselect(is_raised, -spare / shape, vsplat(0));
    return kept;
}

/* A variate is scaled e^log_factor, which keeps what a tiny shape would round to 0. */
typedef struct gamma_parts {
    lanes scaled, log_factor;
    lanes excess; /* scaled - shape, with the digits that a huge shape would round away */
} gamma_parts;

ROUTINE gamma_parts draw_gamma_parts(draws *random, mask wanted, lanes shape)
{
    gamma_parts parts;
    lanes y = draw_gamma_root(random, wanted, shape, &parts.log_factor);
    lanes d = gamma_centre(shape);
    lanes growth = 3 + y * (3 + y);
    parts.scaled = vfma(d * y, growth, d);
    parts.excess =
        vfma(d * y, growth, vselect(shape < 1, vsplat(REAL(2.0) / 3), vsplat(REAL(-1.0) / 3)));
    return parts;
}

INLINE lanes gamma_value(gamma_parts parts)
{
    return vmax(parts.scaled, vsplat(0)) * vexp(parts.log_factor);
}

/* ln(variate / shape), which keeps its digits at huge shapes too. */
ROUTINE lanes draw_gamma_log_ratio(draws *random, mask wanted, lanes shape)
{
    lanes log_factor;
    lanes y = draw_gamma_root(random, wanted, shape, &log_factor);
    lanes shift = vselect(shape < 1, vsplat(2), vsplat(-1)) / (3 * shape);
    return vlog1p(shift) + 3 * vlog1p(y) + log_factor;
}

ROUTINE lanes draw_gamma(draws *random, mask wanted, lanes shape)
{
    return gamma_value(draw_gamma_parts(random, wanted, shape));
}

#endif
