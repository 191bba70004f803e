#include "estimate/memory/memory.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "estimate/memory/band.h"
#include "estimate/memory/choice.h"
#include "estimate/memory/local_whittle.h"
#include "estimate/memory/rivals.h"

#include <math.h>
#include <stdlib.h>

/* Index 0 is for a series' values, and 1 for its increments. */
struct hst_memory {
    hst_estimate_options options;
    hst_series series;
    int64_t capacity; /* of its values */
    hst_fgn_fit fits[2];
    hst_fitter named[2]; /* for the methods other than auto and whittle */
};

hst_status hst_memory_create(const hst_estimate_options *options, hst_memory **memory,
                             hst_error *error)
{
    *memory = malloc(sizeof **memory);
    if (!*memory)
        return HST_FAIL_MEMORY(error, "an estimator");
    **memory = (hst_memory){.options = *options};
    for (int increments = 0; increments < 2; increments++) {
        (*memory)->fits[increments] = hst_fgn_fit_start(increments);
        (*memory)->named[increments] = hst_fitter_start(options, options->method, increments);
    }
    return HST_OK;
}

void hst_memory_free(hst_memory *memory)
{
    if (!memory)
        return;
    for (int increments = 0; increments < 2; increments++) {
        hst_fgn_fit_free(&memory->fits[increments]);
        hst_fitter_free(&memory->named[increments]);
    }
    free(memory->series.values);
    free(memory);
}

static hst_status reserve_values(hst_memory *memory, int64_t length, hst_error *error)
{
    if (length <= memory->capacity)
        return HST_OK;
    free(memory->series.values);
    memory->series.values = hst_allocate(length, sizeof(double));
    memory->capacity = memory->series.values ? length : 0;
    return memory->series.values ? HST_OK : HST_FAIL_MEMORY(error, "a copy of a series");
}

/* Fills in what follows from any method's d. */
static void finish(hst_fitter *fitter, hst_estimate_result *result)
{
    double factor = result->se > 0 ? sqrt(hst_fitter_inflation(fitter, result->bandwidth)) : 1;
    result->se *= factor;
    for (int i = 0; i < HST_ESTIMATE_MAX_ORDER; i++) {
        result->ar_se[i] *= factor;
        result->ma_se[i] *= factor;
    }
    if (fabs(result->d) < 0.5)
        result->hurst = result->d + 0.5;
    if (result->at_bound)
        result->status = HST_SERIES_AT_BOUND;
}

/* It looks like a path, and is one value short of having enough increments. */
static bool is_short_path(const hst_memory *memory)
{
    const hst_fgn_fit *values = &memory->fits[0];
    return memory->series.count == HST_ESTIMATE_MIN_VALUES && !memory->options.increments &&
           !memory->options.no_increments && values->result.status == HST_SERIES_OK &&
           values->result.d + values->result.se > 0.5;
}

static hst_status estimate_auto(hst_memory *memory, hst_estimate_result *result,
                                hst_estimate_curve *curve, hst_error *error)
{
    hst_choice choice;
    HST_TRY(hst_choose(&memory->options, memory->fits, &memory->series, &choice, error));
    hst_fgn_fit *fit = choice.side.fit;
    *result = fit->result;
    result->increments = fit == &memory->fits[1];
    result->period = choice.period;
    if (choice.is_cyclic || (result->status != HST_SERIES_OK && !isnan(choice.period)))
        result->status = HST_SERIES_CYCLE;
    else if (choice.side.is_ambiguous)
        result->status = HST_SERIES_AMBIGUOUS;
    else if (is_short_path(memory))
        *result = (hst_estimate_result){HST_SERIES_TOO_SHORT, .increments = true, .period = NAN};
    if (result->status != HST_SERIES_OK)
        return HST_OK;
    int64_t season = hst_seasonal_lag(fit);
    fit->result.poor_fit |= season > 0;
    if (!hst_fgn_fit_holds(fit) && !fit->is_overdifferenced)
        hst_estimate_locally(fit, season, result, curve);
    else if (curve)
        hst_fitter_estimate(&fit->fitter, curve);
    /* Neither estimate holds from d = -1/2 down. */
    result->at_bound |= fit->is_overdifferenced || result->d + result->se <= -0.5;
    /* A departure too small to prove can still bias the estimate by several of its errors. */
    if (hst_fgn_fit_holds(fit) && fit->misfit > HST_SUSPECT_MISFIT)
        result->se = fmax(
            result->se, hst_local_whittle_error(fit->fitter.low_logs, fit->fitter.low_frequencies));
    result->poor_fit = false;
    result->path_warning = result->d >= 0.5;
    finish(&fit->fitter, result);
    result->se = fmax(result->se, hst_error_over_rivals(fit, result));
    return HST_OK;
}

/* A method that is asked for by name gets the series with its cycles, and as it is unless it is
 * surely a path. */
static hst_status estimate_named(hst_memory *memory, const hst_array *rows, int64_t row,
                                 hst_estimate_result *result, hst_estimate_curve *curve,
                                 hst_error *error)
{
    const hst_estimate_options *options = &memory->options;
    bool finds_out = !options->increments && !options->no_increments &&
                     hst_method_of(options->method)->assumes_noise;
    hst_choice choice = {.side.fit = &memory->fits[options->increments], .period = NAN};
    if (finds_out)
        HST_TRY(hst_choose(options, memory->fits, &memory->series, &choice, error));
    bool had_cycles = !isnan(choice.period);
    if (had_cycles)
        hst_series_read(options, rows, row, &memory->series);
    bool increments = choice.side.fit == &memory->fits[1];
    hst_fitter *fitter = &memory->named[increments];
    if (options->method == HST_ESTIMATOR_WHITTLE) {
        fitter = &choice.side.fit->fitter;
        if (!finds_out || had_cycles)
            HST_TRY(hst_fgn_fit_run(choice.side.fit, &memory->series, error));
        *result = choice.side.fit->result;
        if (result->status == HST_SERIES_OK && curve)
            hst_fitter_estimate(fitter, curve);
    } else {
        HST_TRY(hst_fitter_load(fitter, &memory->series, &result->status, error));
        if (result->status == HST_SERIES_OK)
            *result = hst_fitter_estimate(fitter, curve);
    }
    result->increments = increments;
    result->period = NAN;
    if (result->status != HST_SERIES_OK)
        return HST_OK;
    bool is_settled = finds_out && hst_fgn_fit_holds(choice.side.fit);
    result->path_warning = choice.side.is_ambiguous ||
                           (!is_settled && hst_fitter_memory_exceeds(fitter, HST_MARK_HALF));
    finish(fitter, result);
    return HST_OK;
}

hst_status hst_memory_estimate(hst_memory *memory, const hst_array *rows, int64_t row,
                               hst_estimate_result *result, hst_estimate_curve *curve,
                               hst_error *error)
{
    const hst_estimate_options *options = &memory->options;
    HST_TRY(reserve_values(memory, rows->shape[1], error));
    hst_estimate_result found = {.increments = options->increments, .period = NAN};
    found.status = hst_series_read(options, rows, row, &memory->series);
    if (found.status == HST_SERIES_OK && options->method == HST_ESTIMATOR_AUTO)
        HST_TRY(estimate_auto(memory, &found, curve, error));
    else if (found.status == HST_SERIES_OK)
        HST_TRY(estimate_named(memory, rows, row, &found, curve, error));
    *result = found;
    if (found.status == HST_SERIES_OK || (found.at_bound && options->method != HST_ESTIMATOR_AUTO))
        return HST_OK;
    *result = hst_no_estimate(found.status, hst_max(0, memory->series.count - found.increments));
    result->at_bound = found.status == HST_SERIES_AT_BOUND;
    result->method = options->method;
    result->increments = found.increments;
    result->period = found.period;
    if (curve)
        *curve = (hst_estimate_curve){.x_name = "", .y_name = ""};
    return HST_OK;
}
