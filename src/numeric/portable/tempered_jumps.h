/* The sum of Poisson jumps x > 0 of density activity x^(-1 - alpha) exp(-x^p / p), for 0 < alpha <
 * 2 and p of 1 or 2. It is approximate, and its cost is bounded.
 *
 * Jumps above a cut are exact: they come largest first from the stable density, and are thinned.
 * Those below become a Z + b (Z^2 - 1) for a normal Z, with their variance and third cumulant. That
 * refines the Gaussian remainder of Asmussen and Rosinski (2001), so a few jumps are enough. */
#ifndef HST_NUMERIC_PORTABLE_TEMPERED_JUMPS_H
#define HST_NUMERIC_PORTABLE_TEMPERED_JUMPS_H

#include "numeric/portable/draws.h"

/* The cut lets through this many stable jumps in the mean, or more so that cut^p / p <= 1/2. */
#define TEMPERED_JUMPS 8
/* Above this activity the sum is so near to normal that every jump joins the remainder. */
#define TEMPERED_CROWD 64

/* Cumulants at an activity of 1. The mean is first / (1 - alpha), continued past alpha = 1. */
typedef struct tempered_law {
    lanes alpha, first, second, third;
    lanes first_slope; /* (first - 1) / (1 - alpha) */
} tempered_law;

INLINE tempered_law tempered_law_from(lanes alpha, real p)
{
    real log_p = p == 1 ? 0 : REAL(0.6931471805599453);
    lanes a = (1 - alpha) / p;
    /* ln Gamma(1 + a) / a */
    lanes series = REAL(0.27058080842778454) - a * REAL(0.20738555102867398);
    series = REAL(0.8224670334241132) - a * (REAL(0.40068563438653143) - a * series);
    lanes slope = log_p + vselect(vabs(a) < (REAL_BITS == 32 ? REAL(0.05) : REAL(0.003)),
                                  a * series - REAL(0.5772156649015329), vlgamma(1 + a) / a);
    lanes b = (2 - alpha) / p;
    lanes c = (3 - alpha) / p;
    tempered_law law = {alpha, vexp(a * slope), vexp((b - 1) * log_p + vlgamma(b)),
                        vexp((c - 1) * log_p + vlgamma(c)), slope / p * mean_decay(-a * slope)};
    return law;
}

/* Of the size past which the thinning keeps no jump, since an exponential variate is under 23. */
INLINE real tempered_log_top(real p)
{
    return p == 1 ? REAL(3.14) : REAL(1.92);
}

typedef struct tempered_cut {
    lanes pace;  /* the jump that arrives at t is top (1 + pace t)^(-1 / alpha) */
    lanes count; /* the time at which they reach the cut */
    lanes offset, linear, square;
} tempered_cut;

INLINE void tempered_match(tempered_cut *cut, lanes unit, lanes second, lanes third)
{
    /* third = 6 second b - 4 b^3, and second = a^2 + 2 b^2 */
    lanes most = REAL(0.7) * vsqrt(second);
    lanes b = vmin(third / (6 * second), most);
    b = vmin(third / (6 * second - 4 * b * b), most);
    cut->linear = unit * vsqrt(second - 2 * b * b);
    cut->square = unit * b;
}

/* A centred sum has its mean taken off, which alpha >= 1 needs. The activity is at least TINY. */
ROUTINE tempered_cut tempered_cut_from(const tempered_law *law, real p, lanes activity,
                                       mask is_centred)
{
    lanes alpha = law->alpha;
    mask is_crowded = activity > TEMPERED_CROWD;
    lanes few = vmin(activity, vsplat(TEMPERED_CROWD));
    real log_top = tempered_log_top(p);
    tempered_cut cut;
    cut.pace = alpha * vexp(alpha * log_top) / few;
    lanes depth =
        vmax(vlog1p(TEMPERED_JUMPS * cut.pace) / alpha - log_top, vsplat(p == 1 ? REAL(0.7) : 0));
    cut.count = vselect(is_crowded, vsplat(0), vexpm1(alpha * (depth + log_top)) / cut.pace);

    /* The small jumps' cumulants in units of the cut, e^-depth, by the tempering's series. The
     * mean's leading term is kept apart, since it has a pole at alpha = 1. */
    lanes size = vexp(-depth);
    lanes weight = few * vexp(alpha * depth);
    lanes first = vsplat(0);
    lanes second = weight / (2 - alpha);
    lanes third = weight / (3 - alpha);
    lanes term = weight;
    for (int k = 1; k <= 9; k++) {
        term *= (p == 1 ? size : size * size) * (-1 / (p * (real)k));
        lanes degree = p * (real)k - alpha;
        first += term / (degree + 1);
        second += term / (degree + 2);
        third += term / (degree + 3);
    }
    lanes centred = -few * (law->first_slope + depth * mean_decay((1 - alpha) * depth));
    lanes below = size * first + vselect(is_centred, centred, size * weight / (1 - alpha));
    lanes all = vselect(is_centred, vsplat(0), activity * law->first / (1 - alpha));
    cut.offset = vselect(is_crowded, all, below);
    tempered_match(&cut, vselect(is_crowded, vsplat(1), size),
                   vselect(is_crowded, activity * law->second, second),
                   vselect(is_crowded, activity * law->third, third));
    return cut;
}

ROUTINE lanes draw_tempered_jumps(draws *random, mask wanted, lanes alpha, real p,
                                  const tempered_cut *cut)
{
    lanes z = draw_normal(random, wanted);
    lanes sum = cut->offset + vfma(cut->linear, z, cut->square * (z * z - 1));
    lanes exponent = -1 / alpha;
    lanes arrival = vsplat(0);
    for (mask more = wanted & (cut->count > 0); vany(more);) {
        philox_block bits = draw_words(random, more);
        UNROLL
        for (int i = 0; i < 4; i += 2) {
            arrival += exponential_from(random, bits.word[i]);
            more &= arrival < cut->count;
            lanes x = vexp(exponent * vlog1p(cut->pace * arrival) + tempered_log_top(p));
            mask is_kept = (p == 1 ? x : x * x / 2) < exponential_from(random, bits.word[i + 1]);
            sum += vselect(more & is_kept, x, vsplat(0));
        }
    }
    return sum;
}

#endif
