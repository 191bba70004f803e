#include "estimate/memory/memory.h"

#include "base/error.h"
#include "base/memory.h"
#include "estimate/memory/curve.h"
#include "estimate/memory/fitter.h"
#include "estimate/memory/portable/memory.h"

#include <stdlib.h>

struct hst_host_memory {
    hst_memory memory; /* first, so that its hook can find the rest */
    int64_t capacity;  /* of the series' values */
    hst_fitter named[2];
    hst_cycle cycles[HST_MAX_CYCLES];
    hst_estimate_curve *curve;
};

hst_status hst_host_memory_create(const hst_estimate_options *options, hst_host_memory **host,
                                  hst_error *error)
{
    hst_host_memory *made = *host = calloc(1, sizeof *made);
    if (!made)
        return HST_FAIL_MEMORY(error, "an estimator");
    made->memory.options = *options;
    made->memory.assumes_noise = hst_method_of(options->method)->assumes_noise;
    made->memory.cycles = made->cycles;
    for (int increments = 0; increments < 2; increments++) {
        made->memory.fits[increments] = hst_fgn_fit_start(increments);
        made->named[increments] = hst_fitter_start(options, options->method, increments);
        made->memory.named[increments] = &made->named[increments];
    }
    return HST_OK;
}

void hst_host_memory_free(hst_host_memory *host)
{
    if (!host)
        return;
    for (int increments = 0; increments < 2; increments++) {
        hst_fgn_fit_free(&host->memory.fits[increments]);
        hst_fitter_free(&host->named[increments]);
    }
    free(host->memory.series.values);
    free(host);
}

static hst_status reserve_values(hst_host_memory *host, int64_t length, hst_error *error)
{
    hst_series *series = &host->memory.series;
    if (length <= host->capacity)
        return HST_OK;
    free(series->values);
    series->values = hst_allocate(length, sizeof(double));
    host->capacity = series->values ? length : 0;
    return series->values ? HST_OK : HST_FAIL_MEMORY(error, "a copy of a series");
}

hst_estimate_result hst_memory_run_method(hst_memory *memory, hst_fitter *fitter)
{
    const hst_prepared *sample = &fitter->sample;
    hst_estimate_result result = hst_fitter_result(fitter);
    if (fitter->method->bandwidth_power != 1)
        result.bandwidth = sample->frequencies;
    if (result.method == HST_ESTIMATOR_LW)
        hst_fitter_estimate_locally(fitter, sample->frequencies, &result);
    else
        result.status = fitter->method->estimate(sample, fitter->tables, &result,
                                                 ((hst_host_memory *)memory)->curve);
    return result;
}

/* The other methods have drawn their own. */
static void draw(hst_host_memory *host, const hst_estimate_result *result,
                 hst_estimate_curve *curve)
{
    hst_fitter *fitter = host->memory.options.method == HST_ESTIMATOR_LW
                             ? &host->named[result->increments]
                             : &host->memory.fits[result->increments].fitter;
    hst_prepared band = fitter->sample;
    double *shape = fitter->scratch;
    if (isnan(result->d)) {
        *curve = (hst_estimate_curve){.x_name = "", .y_name = ""};
    } else if (result->method == HST_ESTIMATOR_WHITTLE) {
        hst_fgn_spectrum_shape(band.team, result->d + 0.5, band.length, shape);
        hst_curve_of_shape(&band, shape, curve);
    } else if (result->method == HST_ESTIMATOR_LW) {
        band.frequencies = result->bandwidth;
        for (int64_t j = 0; j < band.frequencies; j++)
            shape[j] = pow((double)(j + 1), -2 * result->d);
        hst_curve_of_shape(&band, shape, curve);
    }
}

hst_status hst_host_memory_estimate(hst_host_memory *host, hst_row row, hst_estimate_result *result,
                                    hst_estimate_curve *curve, hst_error *error)
{
    HST_TRY(reserve_values(host, row.length, error));
    host->curve = curve;
    *result = hst_memory_estimate(&host->memory, row);
    hst_status status = HST_OK;
    for (int i = 0; i < 4; i++)
        if (hst_fitter_check(i < 2 ? &host->named[i] : &host->memory.fits[i - 2].fitter, error) !=
            HST_OK)
            status = HST_OUT_OF_MEMORY;
    if (status == HST_OK && curve)
        draw(host, result, curve);
    return status;
}
