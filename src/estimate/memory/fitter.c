#include "estimate/memory/fitter.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "estimate/memory/local_whittle.h"

#include <math.h>
#include <stdlib.h>

/* As a part of the variance, a power that the transform's rounding stays well below. */
#define MIN_POWER 1e-26

hst_fitter hst_fitter_start(const hst_estimate_options *options, hst_estimator method,
                            bool increments)
{
    hst_fitter fitter = {hst_method_of(method),
                         .sample = {.options = *options, .sums = hst_sums_pick()}};
    fitter.sample.options.method = method;
    fitter.sample.options.increments = increments;
    return fitter;
}

void hst_fitter_free(hst_fitter *fitter)
{
    if (fitter->tables && fitter->method->destroy)
        fitter->method->destroy(fitter->tables);
    else
        free(fitter->tables);
    hst_fourier_free(&fitter->sample.fourier);
    free(fitter->sample.values);
    free(fitter->sample.power);
    free(fitter->low_logs);
    free(fitter->scratch);
    const hst_estimate_options options = fitter->sample.options;
    *fitter = hst_fitter_start(&options, options.method, options.increments);
}

static int64_t count_frequencies(const hst_fitter *fitter, int64_t length)
{
    double power = fitter->method->bandwidth_power;
    if (fitter->sample.options.bandwidth > 0)
        return fitter->sample.options.bandwidth;
    if (power == 1)
        return length / 2;
    return power == 0 ? 0 : (int64_t)pow((double)length, power);
}

/* Local Whittle's objective is convex, so the sign of its slope at a d tells on which side the
 * estimate lies, with no search. */
static void fill_slope_weights(hst_fitter *fitter)
{
    int64_t count = fitter->low_frequencies;
    fitter->slope_weights = fitter->low_logs + count;
    hst_centred_logs(count, 1, fitter->low_logs);
    for (int64_t j = 0; j < count; j++) {
        fitter->slope_weights[HST_MARK_QUARTER * count + j] =
            fitter->low_logs[j] * sqrt((double)(j + 1));
        fitter->slope_weights[HST_MARK_HALF * count + j] = fitter->low_logs[j] * (double)(j + 1);
    }
}

bool hst_fitter_memory_exceeds(const hst_fitter *fitter, hst_memory_mark mark)
{
    const hst_prepared *sample = &fitter->sample;
    int64_t count = fitter->low_frequencies;
    return sample->sums->dot(sample->power, fitter->slope_weights + mark * count, count) <
           -sample->min_power;
}

static hst_status make_tables(hst_fitter *fitter, int64_t length, hst_error *error)
{
    hst_prepared *sample = &fitter->sample;
    sample->length = length;
    sample->frequencies = count_frequencies(fitter, length);
    fitter->low_frequencies = (int64_t)pow((double)length, hst_method_lw.bandwidth_power);
    fitter->powers = hst_max(sample->frequencies, fitter->low_frequencies);
    sample->values = hst_allocate(length, sizeof(double));
    sample->power = hst_allocate(fitter->powers, sizeof(double));
    fitter->low_logs = hst_allocate(fitter->low_frequencies, (1 + HST_MARKS) * sizeof(double));
    fitter->scratch = hst_allocate(length + 2, sizeof(double));
    if (!sample->values || !sample->power || !fitter->low_logs || !fitter->scratch)
        return HST_FAIL_MEMORY(error, "a periodogram");
    fill_slope_weights(fitter);
    int64_t last_term = hst_min(fitter->powers + 1, length / 2);
    HST_TRY(hst_fourier_create(length, last_term + 1, &sample->fourier, error));
    return fitter->method->create ? fitter->method->create(sample, &fitter->tables, error) : HST_OK;
}

/* False if the frequencies that the method uses hold only rounding. */
static bool take_periodogram(hst_fitter *fitter)
{
    hst_prepared *sample = &fitter->sample;
    const hst_complex *terms = hst_fourier_run(&sample->fourier, sample->values) + 1;
    double share = 1 / (double)sample->length;
    for (int64_t j = 0; j < fitter->powers; j++)
        sample->power[j] = (terms[j].re * terms[j].re + terms[j].im * terms[j].im) * share;
    sample->min_power =
        MIN_POWER * share * sample->sums->dot(sample->values, sample->values, sample->length);
    return sample->sums->sum(sample->power, sample->frequencies) >=
           sample->min_power * (double)sample->frequencies;
}

hst_status hst_fitter_load(hst_fitter *fitter, const hst_series *series, hst_series_status *status,
                           hst_error *error)
{
    hst_prepared *sample = &fitter->sample;
    int64_t length = series->count - sample->options.increments;
    *status = HST_SERIES_TOO_SHORT;
    if (length < HST_ESTIMATE_MIN_VALUES || sample->options.bandwidth >= length / 2)
        return HST_OK;
    if (length != sample->length) {
        hst_fitter_free(fitter);
        hst_status made = make_tables(fitter, length, error);
        if (made != HST_OK) {
            hst_fitter_free(fitter);
            return made;
        }
    }
    sample->unit = series->unit;
    fitter->knows_volatility = false;
    bool varies = hst_series_centre(series, sample->options.increments, sample->values) &&
                  take_periodogram(fitter);
    *status = varies ? HST_SERIES_OK : HST_SERIES_DEGENERATE;
    return HST_OK;
}

hst_estimate_result hst_no_estimate(hst_series_status status, int64_t length)
{
    hst_estimate_result result = {.status = status,
                                  .n = length,
                                  .d = NAN,
                                  .hurst = NAN,
                                  .se = NAN,
                                  .noise = NAN,
                                  .period = NAN};
    for (int i = 0; i < HST_ESTIMATE_MAX_ORDER; i++)
        result.ar[i] = result.ar_se[i] = result.ma[i] = result.ma_se[i] = NAN;
    return result;
}

hst_estimate_result hst_fitter_estimate(hst_fitter *fitter, hst_estimate_curve *curve)
{
    const hst_prepared *sample = &fitter->sample;
    hst_estimate_result result = hst_no_estimate(HST_SERIES_OK, sample->length);
    result.method = sample->options.method;
    result.increments = sample->options.increments;
    if (fitter->method->bandwidth_power != 1)
        result.bandwidth = sample->frequencies;
    result.status = fitter->method->estimate(sample, fitter->tables, &result, curve);
    if (result.status == HST_SERIES_OK && !isfinite(result.d))
        result.status = HST_SERIES_DEGENERATE;
    return result;
}

double hst_fitter_inflation(hst_fitter *fitter, int64_t frequencies)
{
    if (!fitter->knows_volatility)
        hst_volatility_measure(&fitter->sample, fitter->scratch, &fitter->volatility);
    fitter->knows_volatility = true;
    return hst_volatility_inflation(&fitter->volatility, frequencies);
}
