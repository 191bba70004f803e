/* The second-order variogram of the summed series X (Istas and Lang 1997; Kent and Wood 1997):
 * V(k) is the mean square of X[t + k] - 2 X[t] + X[t - k], and grows as k^2H. Unlike first
 * differences these ignore a drift, and give a normal estimate for all 0 < H < 1.
 *
 * For fBm, log V(a) and log V(b) have the covariance (2 / n) times the sum over all shifts of the
 * squared correlation of the two differences, which gives the slope's variance. */
#include "estimate/memory/curve.h"
#include "estimate/memory/line.h"

#include <math.h>
#include <stdlib.h>

enum {
    LAGS = 5,
    /* The squared correlations fall as shift^(4H - 8). */
    SHIFTS = 60,
    DISTANCES = SHIFTS + 2 * LAGS + 1,
};

static double mean_square(const hst_prepared *sample, int lag)
{
    const double *steps = sample->values;
    int64_t count = sample->length - 2 * (int64_t)lag + 1;
    double squares = 0;
    for (int64_t t = 0; t < count; t++) {
        double bend = 0;
        for (int i = 0; i < lag; i++)
            bend += steps[t + lag + i] - steps[t + i];
        squares += bend * bend;
    }
    return squares / (double)count;
}

/* powers[k] is k^2H. */
static double covariance(const double *powers, int a, int b, int shift)
{
    static const double filter[3] = {1, -2, 1};
    double sum = 0;
    for (int i = -1; i <= 1; i++)
        for (int j = -1; j <= 1; j++)
            sum -= filter[i + 1] * filter[j + 1] * powers[abs(shift + i * a - j * b)] / 2;
    return sum;
}

static double standard_error(const hst_scaling *scaling, double hurst, int64_t length)
{
    double powers[DISTANCES];
    for (int k = 0; k < DISTANCES; k++)
        powers[k] = pow(k, 2 * hurst);
    double mean = hst_mean_of(scaling->log_scale, LAGS);
    double weights[LAGS + 1];
    double x_squares = 0;
    for (int a = 1; a <= LAGS; a++) {
        double deviation = scaling->log_scale[a - 1] - mean;
        x_squares += deviation * deviation;
        weights[a] = deviation / covariance(powers, a, a, 0);
    }
    double variance = 0;
    for (int a = 1; a <= LAGS; a++) {
        for (int b = 1; b <= LAGS; b++) {
            for (int shift = 0; shift <= SHIFTS; shift++) {
                double shared = covariance(powers, a, b, shift);
                variance += (shift > 0 ? 2 : 1) * weights[a] * weights[b] * shared * shared;
            }
        }
    }
    return sqrt(2 * variance / (double)length) / x_squares / 2;
}

static hst_series_status estimate(const hst_prepared *sample, void *tables,
                                  hst_estimate_result *result, hst_estimate_curve *curve)
{
    (void)tables;
    hst_scaling scaling = {.count = LAGS};
    for (int lag = 1; lag <= LAGS; lag++) {
        double square = mean_square(sample, lag);
        if (square <= sample->min_power)
            return HST_SERIES_DEGENERATE;
        scaling.log_scale[lag - 1] = log(lag);
        scaling.log_value[lag - 1] = log(square) / 2;
    }
    double hurst = hst_line_through(scaling.log_scale, scaling.log_value, LAGS).slope;
    result->d = hurst - 0.5;
    result->se = standard_error(&scaling, fmin(fmax(hurst, 0.001), 0.999), sample->length);
    if (curve)
        hst_curve_of_scaling(&scaling, sample->unit, "lag", "root mean square second difference",
                             curve);
    return HST_SERIES_OK;
}

const hst_method hst_method_variogram = {"variogram", 0, .estimate = estimate,
                                         .assumes_noise = true};
