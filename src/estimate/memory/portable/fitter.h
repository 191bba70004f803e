/* One method's tables and scratch, for a series' values or for its increments. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_FITTER_H
#define HST_ESTIMATE_MEMORY_PORTABLE_FITTER_H

#include "estimate/memory/portable/local_whittle.h"
#include "estimate/memory/portable/volatility.h"
#include "estimate/portable/series.h"

/* As a part of the variance, a power that the transform's rounding stays well below. */
#define MIN_POWER 1e-26

typedef enum hst_memory_mark { HST_MARK_QUARTER, HST_MARK_HALF, HST_MARKS } hst_memory_mark;

/* The tables are made at the first series, and kept for as long as the series have one length. */
typedef struct hst_fitter {
    hst_prepared sample; /* whose length is 0 until all is made */
    int64_t powers;
    int64_t low_frequencies; /* local Whittle's usual band */
    GLOBAL double *low_logs; /* its centred logarithms, then weights for each hst_memory_mark */
    GLOBAL double *scratch;  /* twice the sample's length, and 4 more */
    hst_volatility volatility;
#if ON_HOST
    const struct hst_method *method;
    void *tables;
    bool lacks_memory; /* for a series since this was last cleared */
#else
    const struct hst_table_places *places;
#endif
} hst_fitter;

/* Gives it room and tables for a length. False if memory runs out. */
TEAM_HOOK bool hst_fitter_resize(hst_fitter *fitter, int64_t length);

/* Starts that, for a method that uses this power of the length. Gives the transform's terms. */
TEAM_INLINE int64_t hst_fitter_count(hst_fitter *fitter, int64_t length, double bandwidth_power)
{
    hst_prepared *sample = &fitter->sample;
    sample->length = length;
    sample->frequencies = sample->options.bandwidth;
    if (sample->frequencies == 0 && bandwidth_power > 0)
        sample->frequencies =
            bandwidth_power == 1 ? length / 2 : hst_floor_power(length, bandwidth_power);
    fitter->low_frequencies = hst_floor_power(length, HST_LOCAL_BANDWIDTH_POWER);
    fitter->powers = hst_max(sample->frequencies, fitter->low_frequencies);
    return hst_min(fitter->powers + 1, length / 2) + 1;
}

/* Local Whittle's objective is convex, so the sign of its slope at a d tells on which side the
 * estimate lies, with no search. */
TEAM_INLINE void hst_fitter_fill(const hst_fitter *fitter)
{
    int64_t count = fitter->low_frequencies;
    GLOBAL double *logs = fitter->low_logs;
    hst_centred_logs(fitter->sample.team, count, 1, logs);
    EACH(j, count) {
        logs[(1 + HST_MARK_QUARTER) * count + j] = logs[j] * sqrt((double)(j + 1));
        logs[(1 + HST_MARK_HALF) * count + j] = logs[j] * (double)(j + 1);
    }
    team_sync(fitter->sample.team);
}

/* Whether local Whittle puts d over the mark. */
TEAM_INLINE bool hst_fitter_memory_exceeds(const hst_fitter *fitter, hst_memory_mark mark)
{
    const hst_prepared *sample = &fitter->sample;
    int64_t count = fitter->low_frequencies;
    return team_dot(sample->team, sample->power, fitter->low_logs + (1 + mark) * count, count) <
           -sample->min_power;
}

/* False if the frequencies that the method uses hold only rounding. */
TEAM_INLINE bool take_periodogram(hst_fitter *fitter)
{
    hst_prepared *sample = &fitter->sample;
    GLOBAL const hst_complex *terms = hst_fourier_run(&sample->fourier, sample->values) + 1;
    GLOBAL double *power = sample->power;
    double share = 1 / (double)sample->length;
    team_sums sums;
    TEAM_FILL_AND(TEAM_SUM, sums, sample->team, power, j, fitter->powers,
                  hst_squared_size(terms[j].re, terms[j].im) * share);
    if (sample->frequencies < fitter->powers)
        sums.sum = team_sum(sample->team, power, sample->frequencies);
    sample->min_power = MIN_POWER * share * sample->squares;
    return sums.sum >= sample->min_power * (double)sample->frequencies;
}

/* Takes a series and its periodogram, and says whether it can be estimated from. The rest are for a
 * series that can. */
TEAM_CALL hst_series_status hst_fitter_load(hst_fitter *fitter, const hst_series *series)
{
    hst_prepared *sample = &fitter->sample;
    int64_t length = series->count - sample->options.increments;
    if (length < HST_ESTIMATE_MIN_VALUES || sample->options.bandwidth >= length / 2)
        return HST_SERIES_TOO_SHORT;
    team_sync(sample->team);
    if (length != sample->length && !hst_fitter_resize(fitter, length))
        return HST_SERIES_TOO_SHORT;
    sample->unit = series->unit;
    fitter->volatility.octaves = 0;
    sample->squares =
        hst_series_centre(sample->team, series, sample->options.increments, sample->values);
    return sample->squares > 0 && take_periodogram(fitter) ? HST_SERIES_OK : HST_SERIES_DEGENERATE;
}

/* A result for the series, with no estimate yet. */
TEAM_INLINE hst_estimate_result hst_fitter_result(const hst_fitter *fitter)
{
    hst_estimate_result result = hst_no_estimate(HST_SERIES_OK, fitter->sample.length);
    result.method = fitter->sample.options.method;
    result.increments = fitter->sample.options.increments;
    return result;
}

/* Local Whittle in the lowest `count` frequencies, with the standard error of a Gaussian series. */
TEAM_CALL void hst_fitter_estimate_locally(const hst_fitter *fitter, int64_t count,
                                           hst_estimate_result *result)
{
    hst_team team = fitter->sample.team;
    GLOBAL double *logs = count == fitter->low_frequencies ? fitter->low_logs : fitter->scratch;
    if (count != fitter->low_frequencies)
        hst_centred_logs(team, count, 1, logs);
    result->d = hst_local_whittle(team, fitter->sample.power, logs, count, 0.25, HST_LOCAL_MIN_D,
                                  HST_LOCAL_MAX_D);
    result->at_bound = result->d == HST_LOCAL_MIN_D || result->d == HST_LOCAL_MAX_D;
    result->se = hst_local_whittle_error(team, logs, count);
    result->method = HST_ESTIMATOR_LW;
    result->bandwidth = count;
}

/* How many times that of a Gaussian series is the variance of an estimate from the lowest
 * `frequencies`, or from all for 0. */
TEAM_CALL double hst_fitter_inflation(hst_fitter *fitter, int64_t frequencies)
{
    if (fitter->volatility.octaves == 0)
        hst_volatility_measure(&fitter->sample, fitter->scratch, &fitter->volatility);
    return hst_volatility_inflation(&fitter->volatility, fitter->sample.length, frequencies);
}

#endif
