/* Functions that samplers and models share, written so that they do not cancel. */
#ifndef HST_NUMERIC_PORTABLE_SPECIAL_H
#define HST_NUMERIC_PORTABLE_SPECIAL_H

#define PI REAL(3.14159265358979323846)
#if REAL_BITS == 32
#define TINY REAL(1e-30)
#define EPSILON REAL(0x1p-24)
#else
#define TINY REAL(1e-280)
#define EPSILON REAL(0x1p-53)
#endif

/* For x >= 0. It loses digits in proportion to |y ln x|. */
INLINE lanes vpow(lanes x, lanes y)
{
    return vselect(y == 0, vsplat(1), vexp(y * vlog(x)));
}

/* The mean of e^(-x u) over u from 0 to 1: (1 - e^-x) / x, which is 1 at 0. */
ROUTINE lanes mean_decay(lanes x)
{
    return vselect(vabs(x) < EPSILON, vsplat(1), -vexpm1(-x) / x);
}

/* What is left of ln(1 + x) after its series' first `terms`, which is at most 3. */
ROUTINE lanes log_remainder(lanes x, int terms)
{
    lanes series = vsplat(0);
    for (int term = terms + (REAL_BITS == 32 ? 9 : 18); term > terms; term--)
        series = 1 / (real)term - x * series;
    lanes direct = vlog1p(x);
    lanes leading = x;
    for (int term = 1; term <= terms; term++) {
        direct -= leading / (real)term;
        leading *= -x;
    }
    return vselect(vabs(x) < REAL(0.125), leading * series, direct);
}

/* P(Z > z) for a standard normal. For z >= 0 it is t p(2t - 1) e^(-z^2 / 2) with t = 4 / (4 + z),
 * where p is a Chebyshev fit with a relative error of 1e-7 in f32 and 2e-15 in f64. */
INLINE lanes normal_tail(lanes z)
{
    // clang-format off
    const real fit[] = {
#if REAL_BITS == 32
        4.06540789e-05F, 3.23350308e-05F, -3.93938020e-04F, -8.69049115e-04F, 1.88031388e-03F,
        1.50988284e-02F, 4.66310461e-02F, 9.67843899e-02F, 1.51974149e-01F, 1.88821282e-01F,
#else
        3.118101720496011e-10, 1.6896247309192797e-09, -4.852575341198286e-09,
        -1.4154745790134167e-08, 4.046713959431497e-08, 5.872566426535696e-08,
        -2.566300709386456e-07, -1.500043777207375e-07, 1.4806324815994165e-06,
        1.7530145020671983e-07, -8.78635543679681e-06, -4.7576311869307407e-07,
        5.777377036357227e-05, 3.333580345673324e-05, -0.0004077046187199162,
        -0.0008699230578927994, 0.0018850472419480878, 0.015099143720573234, 0.04663046448990782,
        0.09678435018560745, 0.15197416049297305, 0.18882128260393766,
#endif
    };
    // clang-format on
    lanes t = 4 / (4 + vabs(z));
    lanes sum = vsplat(fit[0]);
    UNROLL
    for (int term = 1; term < (int)(sizeof fit / sizeof fit[0]); term++)
        sum = vfma(sum, 2 * t - 1, vsplat(fit[term]));
    lanes tail = t * sum * vexp(REAL(-0.5) * z * z);
    return vselect(z < 0, 1 - tail, tail);
}

#endif
