/* What is measured on a differenced series.
 *
 * Memory is estimated by local Whittle. The question is on which side of 1/2 it lies, which that
 * answers for any order, since past 1 it tends to 1; and it takes one FFT where the exact form
 * takes several for each step of its search. */
#ifndef HST_ESTIMATE_ORDER_PORTABLE_CRITERION_H
#define HST_ESTIMATE_ORDER_PORTABLE_CRITERION_H

#include "estimate/memory/portable/fitter.h"
#include "estimate/unitroot/portable/adf.h"
#include "estimate/unitroot/portable/kpss.h"

#define STATIONARY_MEMORY 0.5
#define ADF_LEVEL 0.05

/* A team's scratch for the tests and the memory of samples up to some length. */
typedef struct hst_tester {
    hst_criterion criterion;
    hst_team team;
    hst_design design;
    hst_fitter memory;
    GLOBAL double *work[2];
} hst_tester;

/* A sample passes when its statistic is below this. */
TEAM_INLINE double hst_tester_critical(const hst_tester *tester)
{
    if (tester->criterion == HST_CRITERION_ADF)
        return hst_adf_critical();
    return tester->criterion == HST_CRITERION_KPSS ? HST_KPSS_CRITICAL : STATIONARY_MEMORY;
}

TEAM_INLINE hst_unitroot_result test_adf(hst_tester *tester, const hst_sample *sample)
{
    const hst_unitroot_options defaults = {0};
    return hst_adf(&defaults, sample, &tester->design);
}

/* The rule for lags divides by the spectrum at zero, which differencing a stationary series takes
 * away. As the lags near the rows the statistic tends to 1/2, which fails, and half of all white
 * noise would get a d over 1/2. A persistent series never reaches this cap. */
TEAM_INLINE hst_unitroot_result test_kpss(hst_tester *tester, const hst_sample *sample)
{
    hst_unitroot_options options = {0};
    options.lags = (int64_t)sqrt((double)sample->count);
    return hst_kpss(tester->team, &options, sample, tester->work[0]);
}

/* Gives the deviations' sum of squares, or 0 if they are only rounding. */
TEAM_INLINE double deviate(const hst_tester *tester, const hst_sample *sample,
                           GLOBAL double *deviations)
{
    double squares = hst_centre(tester->team, sample->values, sample->count, deviations);
    return squares > (double)sample->count * sample->noise * sample->noise ? squares : 0;
}

TEAM_CALL hst_estimate_result estimate_memory(hst_tester *tester, const hst_sample *sample)
{
    hst_estimate_result memory = hst_no_estimate(HST_SERIES_OK, 0);
    hst_series series = {tester->work[0], sample->count, 1, 0, 0};
    /* The estimator cannot know how large the values were before they were differenced. */
    if (deviate(tester, sample, tester->work[0]) > 0 &&
        hst_fitter_load(&tester->memory, &series) == HST_SERIES_OK)
        hst_fitter_estimate_locally(&tester->memory, tester->memory.sample.frequencies, &memory);
    return memory;
}

/* NaN for a degenerate sample. */
TEAM_CALL double hst_tester_statistic(hst_tester *tester, const hst_sample *sample)
{
    if (tester->criterion == HST_CRITERION_ADF)
        return test_adf(tester, sample).statistic;
    if (tester->criterion == HST_CRITERION_KPSS)
        return test_kpss(tester, sample).statistic;
    hst_estimate_result memory = estimate_memory(tester, sample);
    if (tester->criterion == HST_CRITERION_MEMORY)
        return memory.d;
    /* ADF's lags leave it no power on a short series that has been differenced too far. A memory
     * that is two standard errors under 1/2 rules out a unit root by itself, so that caps ADF's
     * part. */
    double scaled = test_adf(tester, sample).p_value * (STATIONARY_MEMORY / ADF_LEVEL);
    double ceiling = memory.d + 2 * memory.se;
    scaled = ceiling < STATIONARY_MEMORY && scaled > ceiling ? ceiling : scaled;
    return isnan(scaled) || scaled > memory.d ? scaled : memory.d;
}

/* With as many values of `original`. NaN if those are constant. */
TEAM_INLINE double hst_tester_correlation(hst_tester *tester, const hst_sample *sample,
                                          GLOBAL const double *original)
{
    const hst_sample other = {original, sample->count, sample->noise};
    double squares = deviate(tester, sample, tester->work[0]);
    squares *= deviate(tester, &other, tester->work[1]);
    if (squares == 0)
        return NAN;
    double product = team_dot(tester->team, tester->work[0], tester->work[1], sample->count);
    return fmax(-1.0, fmin(1.0, product / sqrt(squares)));
}

/* Fills in the tests, the memory and its warning. */
TEAM_INLINE void hst_tester_report(hst_tester *tester, const hst_sample *sample,
                                   hst_order_result *result)
{
    hst_estimate_result memory = estimate_memory(tester, sample);
    result->adf = test_adf(tester, sample);
    result->kpss = test_kpss(tester, sample);
    result->memory = memory.d;
    result->memory_se = memory.se;
    if (result->memory_se > 0)
        result->memory_se *= sqrt(hst_fitter_inflation(&tester->memory, memory.bandwidth));
    result->memory_warning =
        result->adf.statistic < hst_adf_critical() && memory.d >= STATIONARY_MEMORY;
}

#endif
