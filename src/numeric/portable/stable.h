/* Stable variates, each from a uniform angle and an exponential E. Angles are in half turns, and
 * are measured from the end at which the variate is large, so that the tails keep their digits. */
#ifndef HST_NUMERIC_PORTABLE_STABLE_H
#define HST_NUMERIC_PORTABLE_STABLE_H

#include "numeric/portable/draws.h"

/* ln z(u) for 0 < alpha < 1, where z is sin(alpha u)^alpha sin((1 - alpha) u)^(1 - alpha) / sin u
 * over its value at 0 (Zolotarev). `gap` is 1 - angle. Every term of its series in u is positive,
 * so it is at least alpha (1 - alpha) u^2 / 2. */
ROUTINE lanes stable_log_zolotarev(lanes alpha, lanes angle, lanes gap)
{
    lanes a = smaller(alpha, 1 - alpha);
    point whole = point_at_angle(smaller(angle, gap));
    point part = point_at_angle(a * angle);
    lanes cotangent = choose(angle < gap, whole.re, -whole.re) / whole.im;
    lanes rise = a - part.im * (cotangent + part.im / (1 + part.re));
    lanes direct = a * logarithm(part.im / (a * whole.im)) + (1 - a) * log_one_plus(rise / (1 - a));

    lanes square = (PI * angle) * (PI * angle);
    lanes x = (1 - a * (1 - a)) * square;
    lanes series = a * (1 - a) * square * (REAL(0.5) + x * (REAL(1.0) / 36 + x / 405));
    return choose(angle < (REAL_BITS == 32 ? REAL(0.125) : REAL(0.01)), series, direct);
}

/* ln(S / (alpha mass)), where E e^(-sS) = exp(-mass s^alpha) and 0 < alpha < 1 (Kanter, 1975). */
INLINE lanes positive_stable_log_from(const draws *random, words a, words b, lanes alpha,
                                      lanes mass)
{
    lanes gap = uniform_from(random, a);
    lanes log_ratio = logarithm((1 - alpha) * mass / exponential_from(random, b));
    return multiply_add(1 - alpha, log_ratio, stable_log_zolotarev(alpha, 1 - gap, gap)) / alpha;
}

/* The law whose characteristic function is exp(-|u|^alpha (1 - i skew sign(u) tan(pi alpha / 2))),
 * for 1 <= alpha <= 2. At 1 the skew must be 0. */
typedef struct stable_law {
    lanes alpha, turn, size;
} stable_law;

INLINE stable_law stable_law_from(lanes alpha, lanes skew)
{
    point z = point_at_angle(1 - alpha / 2);
    lanes slope = choose(skew == 0, spread(0), -skew * z.im / z.re);
    stable_law law = {alpha, arc_tangent(slope, spread(1)) / PI,
                      power(1 + slope * slope, 1 / (2 * alpha))};
    return law;
}

/* Chambers, Mallows and Stuck (1976). */
ROUTINE lanes stable_from(const draws *random, words a, words b, const stable_law *law)
{
    lanes u = centred_uniform_from(random, a);
    lanes sign = choose(u < 0, spread(-1), spread(1));
    lanes gap = magnitude(u);
    lanes start = larger((1 - law->alpha / 2) - sign * law->turn, spread(0));
    lanes sine = point_at_angle(gap).im;
    lanes upper = point_at_angle(multiply_add(law->alpha, gap, start)).im;
    lanes lower = point_at_angle(multiply_add(law->alpha - 1, gap, start)).im;
    lanes log_base = log_of_normal(exponential_from(random, b) * sine / lower);
    return sign * law->size * upper / sine * exponential((1 - 1 / law->alpha) * log_base);
}

/* Two independent variates. */
INLINE point draw_stable_pair(draws *random, mask wanted, const stable_law *law)
{
    philox_block bits = draw_words(random, wanted);
    return point_of(stable_from(random, bits.word[0], bits.word[1], law),
                    stable_from(random, bits.word[2], bits.word[3], law));
}

#endif
