/* An exact step of dF = F^(1 - b) dW, absorbed at 0, for -1 <= b <= 1.
 *
 * F^2b is a squared Bessel process. Let v be the step's length over F^2b, and G a gamma variate of
 * shape 1 / |2b| and mean 1. For b > 0 the path is absorbed if b v G >= 1, and otherwise F^2b is
 * multiplied by R = (sqrt(1 - b v G) + b sqrt(v) Z1)^2 + b^2 v Z2^2 (Makarov and Glew, 2010). For
 * b < 0 the term -b v G stands outside the square. Working with (R - 1) / 2b keeps the digits as b
 * nears 0, where the step is lognormal. */
#ifndef HST_SIMULATE_PORTABLE_CEV_H
#define HST_SIMULATE_PORTABLE_CEV_H
#if !DESCRIBING

#include "numeric/portable/gamma.h"

/* Stands for ln 0. It is finite, so that sums and multiples of it are never NaN. */
#define LOG_OF_ZERO REAL(-1e30)

INLINE lanes finite_logarithm(lanes x)
{
    return larger(logarithm(x), spread(LOG_OF_ZERO));
}

/* v from its logarithm. The cap is far past where a path is absorbed or forgets its start. */
INLINE lanes cev_variance(lanes log_variance)
{
    return exponential(smaller(log_variance, spread(55)));
}

/* Gives ln(F' / F), or LOG_OF_ZERO. F' rises with the first normal. */
ROUTINE lanes cev_log_step(draws *random, lanes b, lanes v, lanes first, lanes second)
{
    mask is_curved = b != 0;
    lanes g = spread(1);
    if (any_lane(is_curved)) {
        lanes shape = 1 / choose(is_curved, 2 * magnitude(b), spread(1));
        g = choose(is_curved, draw_gamma(random, is_curved, shape) / shape, g);
    }
    lanes room = 1 - larger(b, spread(0)) * v * g;
    lanes root = square_root(larger(room, spread(0)));
    lanes deviation = square_root(v);
    lanes change = root * deviation * first + v * (b * (first * first + second * second) - g) / 2;
    lanes along = multiply_add(b * deviation, first, root);
    lanes direct = along * along + v * (b * b * second * second + larger(-b, spread(0)) * g);
    lanes ratio = choose(magnitude(b * change) < REAL(0.25), 1 + 2 * b * change,
                         larger(direct, spread(TINY)));
    lanes slope = choose(ratio == 1, spread(1), log_of_normal(ratio) / (ratio - 1));
    return choose(room > 0, change * slope, spread(LOG_OF_ZERO));
}

#endif
#endif
