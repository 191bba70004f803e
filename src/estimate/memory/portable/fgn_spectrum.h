/* The spectrum of fractional Gaussian noise. At w = 2 pi x it is a multiple of sin^2(pi x) times
 * the sum over all integers k of |k + x|^-s, with s = 2H + 1, for 0 < H < 1. The terms k = 0 and -1
 * are taken as they are. The rest are even in y = x - 1/2, and their Taylor series is 2 sum over i
 * of binomial(s + 2i - 1, 2i) zeta(s + 2i, 3/2) y^2i, whose terms fall ninefold. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_FGN_SPECTRUM_H
#define HST_ESTIMATE_MEMORY_PORTABLE_FGN_SPECTRUM_H

#include "numeric/portable/zeta.h"

/* The range that likelihoods of fGn are searched over. */
#define HST_MIN_HURST 0.001
#define HST_MAX_HURST 0.999

enum { HST_ALIAS_TERMS = 18, FACTORS_A_LOG = 8 };

/* The logarithm of the geometric mean of values between 1e-35 and 1e35. */
TEAM_INLINE double mean_log_of(hst_team team, GLOBAL const double *values, int64_t count)
{
    int64_t groups = (count + FACTORS_A_LOG - 1) / FACTORS_A_LOG;
    double sum = 0;
    EACH(group, groups) {
        double product = 1;
        for (int64_t at = group; at < count; at += groups)
            product *= values[at];
        sum += log(product);
    }
    return team_total(team, sum) / (double)count;
}

/* The HST_ALIAS_TERMS coefficients of that Taylor series. */
TEAM_INLINE void hst_alias_series(double s, double *series)
{
    double binomial = 2;
    hst_hurwitz_zetas(s, 1.5, HST_ALIAS_TERMS, series);
    TEAM_UNROLL
    for (int i = 0; i < HST_ALIAS_TERMS; i++) {
        series[i] *= binomial;
        binomial *= (s + 2 * i) * (s + 2 * i + 1) / ((2 * i + 1) * (2 * i + 2));
    }
}

/* shape[j] is at 2 pi (j + 1) / length, for j < length / 2. Their geometric mean is 1. Gives the
 * logarithm of the spectrum's own geometric mean for unit variance, up to a constant. */
TEAM_CALL double hst_fgn_spectrum_shape(hst_team team, double hurst, int64_t length,
                                        GLOBAL double *shape)
{
    double s = 2 * hurst + 1;
    double series[HST_ALIAS_TERMS];
    hst_alias_series(s, series);
    int64_t count = length / 2;
    EACH(j, count) {
        double x = (double)(j + 1) / (double)length;
        double square = (x - 0.5) * (x - 0.5);
        double far = 0;
        for (int i = HST_ALIAS_TERMS - 1; i >= 0; i--)
            far = far * square + series[i];
        double sine = sin(M_PI * x);
        shape[j] = sine * sine * (pow(x, -s) + pow(1 - x, -s) + far);
    }
    team_sync(team);
    double mean_log = mean_log_of(team, shape, count);
    double factor = exp(-mean_log);
    EACH(j, count)
        shape[j] *= factor;
    team_sync(team);
    return mean_log + log(tgamma(s) * sin(M_PI * hurst) * pow(2 * M_PI, -s));
}

#endif
