/* To first order an estimate's error is a sum over lags k of a[k] r[k], where r are the
 * autocorrelations of the series' innovations e. With a changing volatility the r[k] are still
 * uncorrelated, but their variances are t[k] / n for t[k] = E(e[t]^2 e[t - k]^2) / E(e^2)^2. So the
 * usual variance is multiplied by the mean of t, weighted by a^2. Being a ratio of the sample's own
 * sums, that also holds where a few values make up most of the variance.
 *
 * For memory a[k] goes as 1 / k. An estimate from m frequencies has next to nothing of the lags
 * under 0.4 n / m. The innovations are those of a short autoregression, and t is measured once an
 * octave, on sums of neighbouring squares. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_VOLATILITY_H
#define HST_ESTIMATE_MEMORY_PORTABLE_VOLATILITY_H

#include "estimate/memory/portable/prepared.h"

enum { INNOVATION_LAGS = 4, MIN_BLOCKS = 8, HST_MAX_OCTAVES = 64 };
/* Above this first autocorrelation, the increments are the better start. */
#define PERSISTENT 0.9
/* A Gaussian series seldom passes 1 by this many times 1 / sqrt(n). */
#define CHANCE 3.0
/* Past this, the autoregression is fitted to values that are clipped at CLIP deviations. */
#define WILD_INFLATION 2.0
#define CLIP 3.0

typedef struct hst_volatility {
    int octaves; /* 0 until it is measured */
    /* Of squared innovations about 2^i apart, over that of independent ones. */
    GLOBAL double *products;
} hst_volatility;

/* By Levinson's recursion. */
TEAM_INLINE void fit_autoregression(const double *covariances, double *coefficients)
{
    double variance = covariances[0];
    TEAM_UNROLL
    for (int k = 0; k < INNOVATION_LAGS; k++) {
        double earlier[INNOVATION_LAGS];
        double partial = covariances[k + 1];
        for (int i = 0; i < k; i++) {
            earlier[i] = coefficients[i];
            partial -= earlier[i] * covariances[k - i];
        }
        partial = variance > 0 ? partial / variance : 0;
        for (int i = 0; i < k; i++)
            coefficients[i] -= partial * earlier[k - 1 - i];
        coefficients[k] = partial;
        variance *= 1 - partial * partial;
    }
}

/* Each pass writes to the half of the scratch that it does not read, and the first to the faster.
 */
TEAM_INLINE GLOBAL double *other_half(const hst_prepared *sample, GLOBAL double *scratch,
                                      GLOBAL const double *read)
{
    GLOBAL double *first = team_fast_room(sample->team, scratch + sample->length, sample->length);
    return read == first ? scratch : first;
}

TEAM_INLINE double squared_innovation(GLOBAL const double *values, const double *coefficients)
{
    double innovation = values[INNOVATION_LAGS];
    for (int k = 0; k < INNOVATION_LAGS; k++)
        innovation -= coefficients[k] * values[INNOVATION_LAGS - 1 - k];
    return innovation * innovation;
}

/* Gives where they are, their count and their mean. */
TEAM_INLINE GLOBAL double *square_innovations(const hst_prepared *sample, bool clips,
                                              GLOBAL double *scratch, int64_t *written,
                                              double *mean)
{
    hst_team team = sample->team;
    GLOBAL const double *values = sample->values;
    GLOBAL double *out = other_half(sample, scratch, values);
    int64_t count = sample->length;
    double covariances[INNOVATION_LAGS + 1];
    for (int taken = 0;; taken++) {
        team_autocovariances(team, values, count, INNOVATION_LAGS + 1, covariances);
        if (taken == 2 || !(covariances[1] > PERSISTENT * covariances[0]))
            break;
        count--;
        double drift = (values[count] - values[0]) / (double)count;
        TEAM_FILL(team, out, t, count, values[t + 1] - values[t] - drift);
        values = out;
        out = other_half(sample, scratch, values);
    }
    if (clips) {
        double limit = CLIP * sqrt(covariances[0] / (double)count);
        EACH(t, count)
            out[t] = fabs(values[t]) > limit ? copysign(limit, values[t]) : values[t];
        team_sync(team);
        team_autocovariances(team, out, count, INNOVATION_LAGS + 1, covariances);
    }
    double c[INNOVATION_LAGS];
    fit_autoregression(covariances, c);
    team_sums sums;
    *written = count -= INNOVATION_LAGS;
    TEAM_FILL_AND(TEAM_SUM, sums, team, out, t, count, squared_innovation(values + t, c));
    *mean = sums.sum / (double)count;
    return out;
}

TEAM_CALL void measure_volatility(const hst_prepared *sample, bool clips, GLOBAL double *scratch,
                                  hst_volatility *volatility)
{
    hst_team team = sample->team;
    int64_t count;
    double mean;
    GLOBAL double *squares = square_innovations(sample, clips, scratch, &count, &mean);
    double at_lag_two =
        team_dot(team, squares, squares + 2, count - 2) / (double)(count - 2) / (mean * mean);
    GLOBAL double *products = volatility->products;
    int octave = 0;
    for (; count >= MIN_BLOCKS; count /= 2, mean *= 2, octave++) {
        GLOBAL double *pairs = other_half(sample, scratch, squares);
        double product =
            team_dot(team, squares, squares + 1, count - 1) / ((double)(count - 1) * mean * mean);
        if (team_leads(team))
            products[octave] = octave == 1 ? at_lag_two : product;
        /* An odd one out joins its neighbour, since it may be the largest of all. */
        double odd = count % 2 ? squares[count - 1] : 0;
        int64_t last = count / 2 - 1;
        TEAM_FILL(team, pairs, i, count / 2,
                  squares[2 * i] + (squares[2 * i + 1] + (i == last ? odd : 0)));
        squares = pairs;
        mean *= (double)count / (double)(count - count % 2);
    }
    volatility->octaves = octave;
}

/* The factor on the variance of an estimate from the lowest `frequencies`, or from all for 0. It is
 * exactly 1 unless the series shows more than chance would. */
TEAM_CALL double hst_volatility_inflation(const hst_volatility *volatility, int64_t length,
                                          int64_t frequencies)
{
    double first_lag = frequencies > 0 ? 0.4 * (double)length / (double)frequencies : 0.5;
    double share = first_lag / M_SQRT2;
    double share_left = 1;
    double inflation = 0;
    for (int octave = 0; octave < volatility->octaves; octave++, share /= 2) {
        double share_after = octave == volatility->octaves - 1 ? 0 : fmin(1.0, share);
        inflation += (share_left - share_after) * volatility->products[octave];
        share_left = share_after;
    }
    return inflation > 1 + CHANCE / sqrt((double)length) ? inflation : 1;
}

/* `scratch` is twice as long as the sample. Where a few values are most of the variance, least
 * squares would fit away the very coincidences among them that make the error. */
TEAM_INLINE void hst_volatility_measure(const hst_prepared *sample, GLOBAL double *scratch,
                                        hst_volatility *volatility)
{
    measure_volatility(sample, false, scratch, volatility);
    if (hst_volatility_inflation(volatility, sample->length, 0) > WILD_INFLATION)
        measure_volatility(sample, true, scratch, volatility);
}

#endif
