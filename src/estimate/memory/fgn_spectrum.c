/* At w = 2 pi x the spectrum is a multiple of sin^2(pi x) times the sum over all integers k of
 * |k + x|^-s, with s = 2H + 1, for 0 < H < 1. The terms k = 0 and -1 are taken as they are. The
 * rest are even in y = x - 1/2, and their Taylor series is 2 sum over i of
 * binomial(s + 2i - 1, 2i) zeta(s + 2i, 3/2) y^2i, whose terms fall ninefold. */
#include "estimate/memory/fgn_spectrum.h"

#include "numeric/zeta.h"

#include <math.h>

enum { TERMS = 18, FACTORS_A_LOG = 8 };

double hst_mean_log(const double *values, int64_t count)
{
    double sum = 0;
    for (int64_t at = 0; at < count;) {
        double product = 1;
        for (int i = 0; i < FACTORS_A_LOG && at < count; i++)
            product *= values[at++];
        sum += log(product);
    }
    return sum / (double)count;
}

double hst_fgn_spectrum_shape(double hurst, int64_t length, double *shape)
{
    double s = 2 * hurst + 1;
    double series[TERMS];
    double binomial = 2;
    for (int i = 0; i < TERMS; i++) {
        series[i] = binomial * hst_hurwitz_zeta(s + 2 * i, 1.5);
        binomial *= (s + 2 * i) * (s + 2 * i + 1) / ((2 * i + 1) * (2 * i + 2));
    }
    int64_t count = length / 2;
    for (int64_t j = 0; j < count; j++) {
        double x = (double)(j + 1) / (double)length;
        double square = (x - 0.5) * (x - 0.5);
        double far = 0;
        for (int i = TERMS - 1; i >= 0; i--)
            far = far * square + series[i];
        double sine = sin(M_PI * x);
        shape[j] = sine * sine * (pow(x, -s) + pow(1 - x, -s) + far);
    }
    double mean_log = hst_mean_log(shape, count);
    double factor = exp(-mean_log);
    for (int64_t j = 0; j < count; j++)
        shape[j] *= factor;
    return mean_log + log(tgamma(s) * sin(M_PI * hurst) * pow(2 * M_PI, -s));
}
