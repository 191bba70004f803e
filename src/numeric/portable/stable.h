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
    lanes a = vmin(alpha, 1 - alpha);
    vcomplex full = vcispi(vmin(angle, gap));
    vcomplex part = vcispi(a * angle);
    lanes cotangent = vselect(angle < gap, full.re, -full.re) / full.im;
    lanes rise = a - part.im * (cotangent + part.im / (1 + part.re));
    lanes direct = a * vlog(part.im / (a * full.im)) + (1 - a) * vlog1p(rise / (1 - a));

    lanes square = (PI * angle) * (PI * angle);
    lanes x = (1 - a * (1 - a)) * square;
    lanes series = a * (1 - a) * square * (REAL(0.5) + x * (REAL(1.0) / 36 + x / 405));
    return vselect(angle < (REAL_BITS == 32 ? REAL(0.125) : REAL(0.01)), series, direct);
}

/* ln(S / (alpha mass)), where E e^(-sS) = exp(-mass s^alpha) and 0 < alpha < 1 (Kanter, 1975). */
INLINE lanes positive_stable_log_from(const draws *random, words a, words b, lanes alpha,
                                      lanes mass)
{
    lanes gap = uniform_from(random, a);
    lanes log_ratio = vlog((1 - alpha) * mass / exponential_from(random, b));
    return vfma(1 - alpha, log_ratio, stable_log_zolotarev(alpha, 1 - gap, gap)) / alpha;
}

/* The law whose characteristic function is exp(-|u|^alpha (1 - i skew sign(u) tan(pi alpha / 2))),
 * for 1 <= alpha <= 2. At 1 the skew must be 0. */
typedef struct stable_law {
    lanes alpha, turn, size;
} stable_law;

INLINE stable_law stable_law_from(lanes alpha, lanes skew)
{
    vcomplex z = vcispi(1 - alpha / 2);
    lanes slope = vselect(skew == 0, vsplat(0), -skew * z.im / z.re);
    stable_law law = {alpha, vatan2(slope, vsplat(1)) / PI,
                      vpow(1 + slope * slope, 1 / (2 * alpha))};
    return law;
}

/* Chambers, Mallows and Stuck (1976). */
ROUTINE lanes stable_from(const draws *random, words a, words b, const stable_law *law)
{
    lanes u = centred_uniform_from(random, a);
    lanes sign = vselect(u < 0, vsplat(-1), vsplat(1));
    lanes gap = vabs(u);
    lanes start = vmax((1 - law->alpha / 2) - sign * law->turn, vsplat(0));
    lanes sine = vcispi(gap).im;
    lanes upper = vcispi(vfma(law->alpha, gap, start)).im;
    lanes lower = vcispi(vfma(law->alpha - 1, gap, start)).im;
    lanes log_base = vlog_finite(exponential_from(random, b) * sine / lower);
    return sign * law->size * upper / sine * vexp((1 - 1 / law->alpha) * log_base);
}

/* Two independent variates. */
INLINE vcomplex draw_stable_pair(draws *random, mask wanted, const stable_law *law)
{
    philox_block bits = draw_words(random, wanted);
    return vcomplex_of(stable_from(random, bits.word[0], bits.word[1], law),
                       stable_from(random, bits.word[2], bits.word[3], law));
}

#endif
