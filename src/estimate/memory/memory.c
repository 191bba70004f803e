#include "estimate/memory/memory.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "estimate/memory/centre.h"
#include "estimate/memory/method.h"
#include "estimate/memory/path_test.h"

#include <math.h>
#include <stdlib.h>

/* As a part of the variance, a power that the transform's rounding stays well below. */
#define MIN_POWER 1e-26

struct hst_memory {
    const hst_method *method;
    int64_t capacity; /* of the sample's values */
    hst_prepared sample;
    /* The rest is for the sample's length, which is 0 until all of it is made. */
    int64_t powers;
    hst_path_test path_test;
    void *tables;
};

hst_status hst_memory_create(const hst_estimate_options *options, hst_memory **memory,
                             hst_error *error)
{
    *memory = malloc(sizeof **memory);
    if (!*memory)
        return HST_FAIL_MEMORY(error, "an estimator");
    **memory = (hst_memory){.method = hst_method_of(options->method),
                            .sample = {.options = *options, .sums = hst_sums_pick()}};
    return HST_OK;
}

static void drop_tables(hst_memory *memory)
{
    if (memory->tables && memory->method->destroy)
        memory->method->destroy(memory->tables);
    else
        free(memory->tables);
    hst_fourier_free(&memory->sample.fourier);
    free(memory->sample.power);
    free(memory->path_test.weights);
    memory->tables = NULL;
    memory->sample.power = NULL;
    memory->path_test.weights = NULL;
    memory->sample.length = 0;
}

void hst_memory_free(hst_memory *memory)
{
    if (!memory)
        return;
    drop_tables(memory);
    free(memory->sample.values);
    free(memory);
}

static int64_t count_frequencies(const hst_memory *memory, int64_t length)
{
    double power = memory->method->bandwidth_power;
    if (memory->sample.options.bandwidth > 0)
        return memory->sample.options.bandwidth;
    if (power == 1)
        return length / 2;
    return power == 0 ? 0 : (int64_t)pow((double)length, power);
}

static hst_status make_tables(hst_memory *memory, int64_t length, hst_error *error)
{
    hst_prepared *sample = &memory->sample;
    sample->length = length;
    sample->frequencies = count_frequencies(memory, length);
    HST_TRY(hst_path_test_create(length, &memory->path_test, error));
    memory->powers = hst_max(sample->frequencies, memory->path_test.frequencies);
    sample->power = hst_allocate(memory->powers, sizeof(double));
    if (!sample->power)
        return HST_FAIL_MEMORY(error, "a periodogram");
    int64_t last_term = hst_min(memory->powers + 1, length / 2);
    HST_TRY(hst_fourier_create(length, last_term + 1, &sample->fourier, error));
    return memory->method->create ? memory->method->create(sample, &memory->tables, error) : HST_OK;
}

static hst_status fit_tables(hst_memory *memory, int64_t length, hst_error *error)
{
    if (length == memory->sample.length)
        return HST_OK;
    drop_tables(memory);
    hst_status status = make_tables(memory, length, error);
    if (status != HST_OK)
        drop_tables(memory);
    return status;
}

static hst_status reserve_values(hst_memory *memory, int64_t length, hst_error *error)
{
    if (length <= memory->capacity)
        return HST_OK;
    free(memory->sample.values);
    memory->sample.values = hst_allocate(length, sizeof(double));
    memory->capacity = memory->sample.values ? length : 0;
    return memory->sample.values ? HST_OK : HST_FAIL_MEMORY(error, "a copy of a series");
}

static void take_periodogram(hst_memory *memory)
{
    hst_prepared *sample = &memory->sample;
    const hst_complex *terms = hst_fourier_run(&sample->fourier, sample->values) + 1;
    double share = 1 / (double)sample->length;
    for (int64_t j = 0; j < memory->powers; j++)
        sample->power[j] = (terms[j].re * terms[j].re + terms[j].im * terms[j].im) * share;
    sample->min_power =
        MIN_POWER * share * sample->sums->dot(sample->values, sample->values, sample->length);
}

static hst_estimate_result no_estimate(hst_series_status status, int64_t length)
{
    hst_estimate_result result = {
        .status = status, .n = length, .d = NAN, .hurst = NAN, .se = NAN, .noise = NAN};
    for (int i = 0; i < HST_ESTIMATE_MAX_ORDER; i++)
        result.ar[i] = result.ar_se[i] = result.ma[i] = result.ma_se[i] = NAN;
    return result;
}

static hst_series_status run_method(hst_memory *memory, hst_estimate_result *result,
                                    hst_estimate_curve *curve)
{
    const hst_prepared *sample = &memory->sample;
    take_periodogram(memory);
    if (sample->sums->sum(sample->power, sample->frequencies) <
        sample->min_power * (double)sample->frequencies)
        return HST_SERIES_DEGENERATE;
    hst_series_status status = memory->method->estimate(sample, memory->tables, result, curve);
    if (status != HST_SERIES_OK)
        return status;
    if (fabs(result->d) < 0.5)
        result->hurst = result->d + 0.5;
    result->path_warning = hst_looks_like_path(&memory->path_test, sample);
    return isfinite(result->d) ? HST_SERIES_OK : HST_SERIES_DEGENERATE;
}

hst_status hst_memory_estimate(hst_memory *memory, const hst_array *rows, int64_t row,
                               hst_estimate_result *result, hst_estimate_curve *curve,
                               hst_error *error)
{
    hst_prepared *sample = &memory->sample;
    HST_TRY(reserve_values(memory, rows->shape[1], error));
    hst_centred centred = hst_centre(sample, rows, row);
    hst_series_status status = centred.status;
    if (status == HST_SERIES_OK && sample->options.bandwidth >= centred.length / 2)
        status = HST_SERIES_TOO_SHORT;
    if (status == HST_SERIES_OK) {
        HST_TRY(fit_tables(memory, centred.length, error));
        sample->unit = centred.unit;
        *result = no_estimate(HST_SERIES_OK, centred.length);
        status = run_method(memory, result, curve);
    }
    if (status != HST_SERIES_OK) {
        *result = no_estimate(status, centred.length);
        if (curve)
            *curve = (hst_estimate_curve){.x_name = "", .y_name = ""};
    }
    return HST_OK;
}
