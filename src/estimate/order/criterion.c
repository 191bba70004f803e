/* Memory is estimated by local Whittle. The question is on which side of 1/2 it lies, which that
 * answers for any order, since past 1 it tends to 1; and it takes one FFT where the exact form
 * takes several for each step of its search. */
#include "estimate/order/criterion.h"

#include "base/error.h"
#include "base/memory.h"
#include "estimate/unitroot/tests.h"

#include <stdlib.h>

static const hst_unitroot_options adf = {.test = HST_UNITROOT_ADF};
static const double STATIONARY_MEMORY = 0.5;
static const double ADF_LEVEL = 0.05;

bool hst_tester_create(hst_criterion criterion, int64_t max_values, hst_tester *tester)
{
    const hst_estimate_options options = {0};
    *tester = (hst_tester){
        .criterion = criterion,
        .sums = hst_sums_pick(),
        .memory = hst_fitter_start(&options, HST_ESTIMATOR_LW, false),
        .work = {hst_allocate(max_values, sizeof(double)),
                 hst_allocate(max_values, sizeof(double))},
    };
    return hst_design_create(max_values, hst_adf_max_lags(&adf, max_values), &tester->design) &&
           tester->work[0] && tester->work[1];
}

void hst_tester_free(hst_tester *tester)
{
    hst_design_free(&tester->design);
    hst_fitter_free(&tester->memory);
    free(tester->work[0]);
    free(tester->work[1]);
}

double hst_tester_critical(const hst_tester *tester)
{
    if (tester->criterion == HST_CRITERION_ADF)
        return hst_adf_critical();
    return tester->criterion == HST_CRITERION_KPSS ? hst_kpss_critical() : STATIONARY_MEMORY;
}

/* The rule for lags divides by the spectrum at zero, which differencing a stationary series takes
 * away. As the lags near the rows the statistic tends to 1/2, which fails, and half of all white
 * noise would get a d over 1/2. A persistent series never reaches this cap. */
static hst_unitroot_result test_kpss(hst_tester *tester, const hst_sample *sample)
{
    const hst_unitroot_options kpss = {
        .test = HST_UNITROOT_KPSS,
        .lags = (int64_t)sqrt((double)sample->count),
    };
    return hst_kpss(&kpss, sample, tester->sums, tester->work[0]);
}

/* Gives the deviations' sum of squares, or 0 if they are only rounding. */
static double centre(const hst_tester *tester, const hst_sample *sample, double *deviations)
{
    double count = (double)sample->count;
    double mean = tester->sums->sum(sample->values, sample->count) / count;
    for (int64_t i = 0; i < sample->count; i++)
        deviations[i] = sample->values[i] - mean;
    double squares = tester->sums->dot(deviations, deviations, sample->count);
    return squares > count * sample->noise * sample->noise ? squares : 0;
}

static hst_status estimate_memory(hst_tester *tester, const hst_sample *sample,
                                  hst_estimate_result *memory, hst_error *error)
{
    *memory = (hst_estimate_result){.d = NAN, .se = NAN};
    /* The estimator cannot know how large the values were before they were differenced. */
    if (centre(tester, sample, tester->work[0]) == 0)
        return HST_OK;
    hst_series series = {tester->work[0], sample->count, .unit = 1};
    hst_series_status status = HST_SERIES_OK;
    HST_TRY(hst_fitter_load(&tester->memory, &series, &status, error));
    if (status == HST_SERIES_OK)
        *memory = hst_fitter_estimate(&tester->memory, NULL);
    return HST_OK;
}

/* ADF's lags leave it no power on a short series that has been differenced too far. A memory that
 * is two standard errors under 1/2 rules out a unit root by itself, so that caps ADF's part. */
static double adf_and_memory(hst_tester *tester, const hst_sample *sample,
                             const hst_estimate_result *memory)
{
    double scaled =
        hst_adf(&adf, sample, &tester->design).p_value * (STATIONARY_MEMORY / ADF_LEVEL);
    double ceiling = memory->d + 2 * memory->se;
    scaled = ceiling < STATIONARY_MEMORY && scaled > ceiling ? ceiling : scaled;
    return isnan(scaled) || scaled > memory->d ? scaled : memory->d;
}

hst_status hst_tester_statistic(hst_tester *tester, const hst_sample *sample, double *statistic,
                                hst_error *error)
{
    if (tester->criterion == HST_CRITERION_ADF) {
        *statistic = hst_adf(&adf, sample, &tester->design).statistic;
    } else if (tester->criterion == HST_CRITERION_KPSS) {
        *statistic = test_kpss(tester, sample).statistic;
    } else {
        hst_estimate_result memory;
        HST_TRY(estimate_memory(tester, sample, &memory, error));
        *statistic = tester->criterion == HST_CRITERION_ADF_MEMORY
                         ? adf_and_memory(tester, sample, &memory)
                         : memory.d;
    }
    return HST_OK;
}

double hst_tester_correlation(hst_tester *tester, const hst_sample *sample, const double *original)
{
    const hst_sample other = {original, sample->count, sample->noise};
    double squares =
        centre(tester, sample, tester->work[0]) * centre(tester, &other, tester->work[1]);
    if (squares == 0)
        return NAN;
    double product = tester->sums->dot(tester->work[0], tester->work[1], sample->count);
    return fmax(-1, fmin(1, product / sqrt(squares)));
}

hst_status hst_tester_report(hst_tester *tester, const hst_sample *sample, hst_order_result *result,
                             hst_error *error)
{
    hst_estimate_result memory;
    HST_TRY(estimate_memory(tester, sample, &memory, error));
    result->adf = hst_adf(&adf, sample, &tester->design);
    result->kpss = test_kpss(tester, sample);
    result->memory = memory.d;
    result->memory_se = memory.se;
    if (result->memory_se > 0)
        result->memory_se *= sqrt(hst_fitter_inflation(&tester->memory, memory.bandwidth));
    result->memory_warning =
        result->adf.statistic < hst_adf_critical() && memory.d >= STATIONARY_MEMORY;
    return HST_OK;
}
