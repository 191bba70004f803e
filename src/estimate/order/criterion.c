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

bool hst_judge_create(hst_criterion criterion, int64_t most_values, hst_judge *judge)
{
    const hst_estimate_options options = {.size = sizeof options, .method = HST_ESTIMATOR_LW};
    *judge = (hst_judge){
        .criterion = criterion,
        .sums = hst_sums_pick(),
        .work = {hst_allocate(most_values, sizeof(double)),
                 hst_allocate(most_values, sizeof(double))},
    };
    return hst_design_create(most_values, hst_adf_most_lags(&adf, most_values), &judge->design) &&
           hst_memory_create(&options, &judge->memory, NULL) == HST_OK && judge->work[0] &&
           judge->work[1];
}

void hst_judge_free(hst_judge *judge)
{
    hst_design_free(&judge->design);
    hst_memory_free(judge->memory);
    free(judge->work[0]);
    free(judge->work[1]);
}

double hst_judge_critical(const hst_judge *judge)
{
    if (judge->criterion == HST_CRITERION_MEMORY)
        return STATIONARY_MEMORY;
    return judge->criterion == HST_CRITERION_ADF ? hst_adf_critical() : hst_kpss_critical();
}

/* The rule for lags divides by the spectrum at zero, which differencing a stationary series takes
 * away. As the lags near the rows the statistic tends to 1/2, which fails, and half of all white
 * noise would get a d over 1/2. A persistent series never reaches this cap. */
static hst_unitroot_result test_kpss(hst_judge *judge, const hst_sample *sample)
{
    const hst_unitroot_options kpss = {
        .test = HST_UNITROOT_KPSS,
        .lags = (int64_t)sqrt((double)sample->count),
    };
    return hst_kpss(&kpss, sample, judge->sums, judge->work[0]);
}

/* Gives the deviations' sum of squares, or 0 if they are only rounding. */
static double centre(const hst_judge *judge, const hst_sample *sample, double *deviations)
{
    double count = (double)sample->count;
    double mean = judge->sums->sum(sample->values, sample->count) / count;
    for (int64_t i = 0; i < sample->count; i++)
        deviations[i] = sample->values[i] - mean;
    double squares = judge->sums->dot(deviations, deviations, sample->count);
    return squares > count * sample->noise * sample->noise ? squares : 0;
}

static hst_status estimate_memory(hst_judge *judge, const hst_sample *sample,
                                  hst_estimate_result *memory, hst_error *error)
{
    *memory = (hst_estimate_result){.d = NAN, .se = NAN};
    /* The estimator cannot know how large the values were before they were differenced. */
    if (centre(judge, sample, judge->work[0]) == 0)
        return HST_OK;
    hst_array series = hst_array_matrix(judge->work[0], NULL, HST_F64, 1, sample->count);
    return hst_memory_estimate(judge->memory, &series, 0, memory, NULL, error);
}

hst_status hst_judge_statistic(hst_judge *judge, const hst_sample *sample, double *statistic,
                               hst_error *error)
{
    if (judge->criterion == HST_CRITERION_ADF) {
        *statistic = hst_adf(&adf, sample, &judge->design).statistic;
    } else if (judge->criterion == HST_CRITERION_KPSS) {
        *statistic = test_kpss(judge, sample).statistic;
    } else {
        hst_estimate_result memory;
        HST_TRY(estimate_memory(judge, sample, &memory, error));
        *statistic = memory.d;
    }
    return HST_OK;
}

double hst_judge_correlation(hst_judge *judge, const hst_sample *sample, const double *original)
{
    const hst_sample other = {original, sample->count, sample->noise};
    double squares = centre(judge, sample, judge->work[0]) * centre(judge, &other, judge->work[1]);
    if (squares == 0)
        return NAN;
    double product = judge->sums->dot(judge->work[0], judge->work[1], sample->count);
    return fmax(-1, fmin(1, product / sqrt(squares)));
}

hst_status hst_judge_report(hst_judge *judge, const hst_sample *sample, hst_order_result *result,
                            hst_error *error)
{
    hst_estimate_result memory;
    HST_TRY(estimate_memory(judge, sample, &memory, error));
    result->adf = hst_adf(&adf, sample, &judge->design);
    result->kpss = test_kpss(judge, sample);
    result->memory = memory.d;
    result->memory_se = memory.se;
    result->memory_warning =
        result->adf.statistic < hst_adf_critical() && memory.d >= STATIONARY_MEMORY;
    return HST_OK;
}
