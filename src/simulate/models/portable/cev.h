/* An exact step of dF = F^(1 - b) dW, absorbed at 0, for -1 <= b <= 1.
 *
 * F^2b is a squared Bessel process. Let v be the step's length over F^2b, and G a gamma variate of
 * shape 1 / |2b| and mean 1. For b > 0 the path is absorbed if b v G >= 1, and otherwise F^2b is
 * multiplied by R = (sqrt(1 - b v G) + b sqrt(v) Z1)^2 + b^2 v Z2^2 (Makarov and Glew, 2010). For
 * b < 0 the term -b v G stands outside the square. Working with (R - 1) / 2b keeps the digits as b
 * nears 0, where the step is lognormal. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_CEV_H
#define HST_SIMULATE_MODELS_PORTABLE_CEV_H
#if !DESCRIBING

#include "numeric/portable/gamma.h"

/* Stands for ln 0. It is finite, so that sums and multiples of it are never NaN. */
#define LOG_OF_ZERO REAL(-1e30)

INLINE lanes finite_logarithm(lanes x)
{
    return vmax(vlog(x), vsplat(LOG_OF_ZERO));
}

/* v from its logarithm. The cap is far past where a path is absorbed or forgets its start. */
INLINE lanes cev_variance(lanes log_variance)
{
    return vexp(vmin(log_variance, vsplat(55)));
}

/* Gives ln(F' / F), or LOG_OF_ZERO. F' rises with the first normal. */
ROUTINE lanes cev_log_step(draws *random, lanes b, lanes v, lanes first, lanes second)
{
    mask is_curved = b != 0;
    lanes g = vsplat(1);
    if (vany(is_curved)) {
        lanes shape = 1 / vselect(is_curved, 2 * vabs(b), vsplat(1));
        g = vselect(is_curved, draw_gamma(random, is_curved, shape) / shape, g);
    }
    lanes room = 1 - vmax(b, vsplat(0)) * v * g;
    lanes root = vsqrt(vmax(room, vsplat(0)));
    lanes deviation = vsqrt(v);
    lanes change = root * deviation * first + v * (b * (first * first + second * second) - g) / 2;
    lanes along = vfma(b * deviation, first, root);
    lanes direct = along * along + v * (b * b * second * second + vmax(-b, vsplat(0)) * g);
    lanes ratio =
        vselect(vabs(b * change) < REAL(0.25), 1 + 2 * b * change, vmax(direct, vsplat(TINY)));
    lanes slope = vselect(ratio == 1, vsplat(1), vlog_finite(ratio) / (ratio - 1));
    return vselect(room > 0, change * slope, vsplat(LOG_OF_ZERO));
}

#endif
#endif
