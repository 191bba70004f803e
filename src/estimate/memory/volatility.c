/* To first order an estimate's error is a sum over lags k of a[k] r[k], where r are the
 * autocorrelations of the series' innovations e. With a changing volatility the r[k] are still
 * uncorrelated, but their variances are t[k] / n for t[k] = E(e[t]^2 e[t - k]^2) / E(e^2)^2. So the
 * usual variance is multiplied by the mean of t, weighted by a^2. Being a ratio of the sample's own
 * sums, that also holds where a few values make up most of the variance.
 *
 * For memory a[k] goes as 1 / k. An estimate from m frequencies has next to nothing of the lags
 * under 0.4 n / m. The innovations are those of a short autoregression, and t is measured once an
 * octave, on sums of neighbouring squares. */
#include "estimate/memory/volatility.h"

#include <math.h>
#include <string.h>

enum { ORDER = 4, MIN_BLOCKS = 8 };
/* Above this first autocorrelation, the increments are the better start. */
#define PERSISTENT 0.9
/* A Gaussian series seldom passes 1 by this many times 1 / sqrt(n). */
#define CHANCE 3.0
/* Past this, the autoregression is fitted to values that are clipped at CLIP deviations. */
#define WILD_INFLATION 2.0
#define CLIP 3.0

static void autocovariances(const hst_sums *sums, const double *values, int64_t count,
                            double covariances[ORDER + 1])
{
    for (int lag = 0; lag <= ORDER; lag++)
        covariances[lag] = sums->dot(values, values + lag, count - lag);
}

static void clipped_autocovariances(const double *values, int64_t count, double limit,
                                    double covariances[ORDER + 1])
{
    double latest[ORDER + 1] = {0};
    double totals[ORDER + 1] = {0};
    for (int64_t t = 0; t < count; t++) {
        for (int lag = ORDER; lag > 0; lag--)
            latest[lag] = latest[lag - 1];
        latest[0] = values[t] > limit ? limit : values[t];
        latest[0] = latest[0] < -limit ? -limit : latest[0];
        for (int lag = 0; lag <= ORDER; lag++)
            totals[lag] += latest[0] * latest[lag];
    }
    memcpy(covariances, totals, sizeof totals);
}

/* By Levinson's recursion. */
static void fit_autoregression(const double covariances[ORDER + 1], double coefficients[ORDER])
{
    double variance = covariances[0];
    memset(coefficients, 0, ORDER * sizeof *coefficients);
    for (int k = 0; k < ORDER && variance > 0; k++) {
        double earlier[ORDER];
        double partial = covariances[k + 1];
        memcpy(earlier, coefficients, sizeof earlier);
        for (int i = 0; i < k; i++)
            partial -= earlier[i] * covariances[k - i];
        partial /= variance;
        for (int i = 0; i < k; i++)
            coefficients[i] -= partial * earlier[k - 1 - i];
        coefficients[k] = partial;
        variance *= 1 - partial * partial;
    }
}

/* Gives their count. */
static int64_t square_innovations(const hst_prepared *sample, bool clips, double *squares)
{
    const double *values = sample->values;
    int64_t count = sample->length;
    double covariances[ORDER + 1];
    double c[ORDER];
    autocovariances(sample->sums, values, count, covariances);
    for (int taken = 0; taken < 2 && covariances[1] > PERSISTENT * covariances[0]; taken++) {
        double drift = (values[count - 1] - values[0]) / (double)(count - 1);
        for (int64_t t = 0; t < count - 1; t++)
            squares[t] = values[t + 1] - values[t] - drift;
        values = squares;
        autocovariances(sample->sums, values, --count, covariances);
    }
    if (clips)
        clipped_autocovariances(values, count, CLIP * sqrt(covariances[0] / (double)count),
                                covariances);
    fit_autoregression(covariances, c);
    for (int64_t t = 0; t < count - ORDER; t++) {
        double innovation = values[t + ORDER];
        for (int k = 0; k < ORDER; k++)
            innovation -= c[k] * values[t + ORDER - 1 - k];
        squares[t] = innovation * innovation;
    }
    return count - ORDER;
}

static void measure(const hst_prepared *sample, bool clips, double *scratch,
                    hst_volatility *volatility)
{
    const hst_sums *sums = sample->sums;
    int64_t count = square_innovations(sample, clips, scratch);
    double mean = sums->sum(scratch, count) / (double)count;
    double at_lag_two =
        sums->dot(scratch, scratch + 2, count - 2) / (double)(count - 2) / (mean * mean);
    volatility->length = sample->length;
    for (volatility->octaves = 0; count >= MIN_BLOCKS; count /= 2, mean *= 2) {
        volatility->products[volatility->octaves++] =
            sums->dot(scratch, scratch + 1, count - 1) / (double)(count - 1) / (mean * mean);
        /* An odd one out joins its neighbour, since it may be the largest of all. */
        scratch[count - 2] += count % 2 ? scratch[count - 1] : 0;
        for (int64_t i = 0; i < count / 2; i++)
            scratch[i] = scratch[2 * i] + scratch[2 * i + 1];
        mean *= (double)count / (double)(count - count % 2);
    }
    volatility->products[1] = at_lag_two;
}

/* Where a few values are most of the variance, least squares would fit away the very coincidences
 * among them that make the error. */
void hst_volatility_measure(const hst_prepared *sample, double *scratch, hst_volatility *volatility)
{
    measure(sample, false, scratch, volatility);
    if (hst_volatility_inflation(volatility, 0) > WILD_INFLATION)
        measure(sample, true, scratch, volatility);
}

double hst_volatility_inflation(const hst_volatility *volatility, int64_t frequencies)
{
    double length = (double)volatility->length;
    double first_lag = frequencies > 0 ? 0.4 * length / (double)frequencies : 0.5;
    double share_left = 1;
    double inflation = 0;
    for (int octave = 0; octave < volatility->octaves; octave++) {
        bool is_last = octave == volatility->octaves - 1;
        double share_after = is_last ? 0 : fmin(1, first_lag / ldexp(M_SQRT2, octave));
        inflation += (share_left - share_after) * volatility->products[octave];
        share_left = share_after;
    }
    return inflation > 1 + CHANCE / sqrt(length) ? inflation : 1;
}
