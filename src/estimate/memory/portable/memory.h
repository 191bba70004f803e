/* Estimating one series, by any method. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_MEMORY_H
#define HST_ESTIMATE_MEMORY_PORTABLE_MEMORY_H

#include "estimate/memory/portable/choice.h"

/* Index 0 is for a series' values, and 1 for its increments. */
typedef struct hst_memory {
    hst_estimate_options options;
    bool assumes_noise; /* the method measures only d < 1/2, so a path must be differenced for it */
    hst_series series;  /* with room for a row */
    GLOBAL hst_cycle *cycles; /* room for HST_MAX_CYCLES */
    hst_fgn_fit fits[2];
    hst_fitter *named[2]; /* for the methods other than auto and whittle */
} hst_memory;

/* Runs one of those methods on a loaded series. The standard errors are those of a Gaussian one. */
TEAM_HOOK hst_estimate_result hst_memory_run_method(hst_memory *memory, hst_fitter *fitter);

/* Fills in what follows from any method's d. */
TEAM_INLINE void finish(hst_fitter *fitter, hst_estimate_result *result)
{
    double factor = result->se > 0 ? sqrt(hst_fitter_inflation(fitter, result->bandwidth)) : 1;
    result->se *= factor;
#if ON_HOST
    for (int i = 0; i < HST_ESTIMATE_MAX_ORDER; i++) {
        result->ar_se[i] *= factor;
        result->ma_se[i] *= factor;
    }
#endif
    if (fabs(result->d) < 0.5)
        result->hurst = result->d + 0.5;
    if (result->at_bound)
        result->status = HST_SERIES_AT_BOUND;
}

/* It looks like a path, and is one value short of having enough increments. */
TEAM_INLINE bool is_short_path(const hst_memory *memory)
{
    const hst_fgn_fit *values = &memory->fits[0];
    return memory->series.count == HST_ESTIMATE_MIN_VALUES && !memory->options.increments &&
           !memory->options.no_increments && values->result.status == HST_SERIES_OK &&
           values->result.d + values->result.se > 0.5;
}

TEAM_CALL void estimate_auto(hst_memory *memory, hst_estimate_result *result)
{
    hst_choice choice = hst_choose(&memory->options, memory->fits, &memory->series, memory->cycles);
    hst_fgn_fit *fit = choice.side.fit;
    *result = fit->result;
    result->increments = fit == &memory->fits[1];
    result->period = choice.period;
    if (choice.is_cyclic || (result->status != HST_SERIES_OK && !isnan(choice.period)))
        result->status = HST_SERIES_CYCLE;
    else if (choice.side.is_ambiguous)
        result->status = HST_SERIES_AMBIGUOUS;
    else if (is_short_path(memory)) {
        *result = hst_no_estimate(HST_SERIES_TOO_SHORT, 0);
        result->increments = true;
    }
    if (result->status != HST_SERIES_OK)
        return;
    int64_t season = hst_seasonal_lag(fit);
    fit->result.poor_fit |= season > 0;
    if (!hst_fgn_fit_holds(fit) && !fit->is_overdifferenced)
        hst_estimate_locally(fit, season, result);
    /* Neither estimate holds from d = -1/2 down. */
    result->at_bound |= fit->is_overdifferenced || result->d + result->se <= -0.5;
    /* A departure too small to prove can still bias the estimate by several of its errors. */
    if (hst_fgn_fit_holds(fit) && fit->misfit > HST_SUSPECT_MISFIT)
        result->se =
            fmax(result->se, hst_local_whittle_error(fit->fitter.sample.team, fit->fitter.low_logs,
                                                     fit->fitter.low_frequencies));
    result->poor_fit = false;
    result->path_warning = result->d >= 0.5;
    finish(&fit->fitter, result);
    result->se = fmax(result->se, hst_error_over_rivals(fit, result));
}

/* A method that is asked for by name gets the series with its cycles, and as it is unless it is
 * surely a path. */
TEAM_CALL void estimate_named(hst_memory *memory, hst_row row, hst_estimate_result *result)
{
    const hst_estimate_options *options = &memory->options;
    bool finds_out = !options->increments && !options->no_increments && memory->assumes_noise;
    hst_choice choice = finds_out
                            ? hst_choose(options, memory->fits, &memory->series, memory->cycles)
                            : hst_choice_of(&memory->fits[options->increments]);
    bool had_cycles = !isnan(choice.period);
    bool increments = choice.side.fit == &memory->fits[1];
    hst_fitter *fitter = memory->named[increments];
    if (had_cycles)
        hst_series_read(fitter->sample.team, row, &memory->series);
    if (options->method == HST_ESTIMATOR_WHITTLE) {
        fitter = &choice.side.fit->fitter;
        if (!finds_out || had_cycles)
            hst_fgn_fit_run(choice.side.fit, &memory->series);
        *result = choice.side.fit->result;
    } else {
        result->status = hst_fitter_load(fitter, &memory->series);
        if (result->status == HST_SERIES_OK)
            *result = hst_memory_run_method(memory, fitter);
        if (result->status == HST_SERIES_OK && !isfinite(result->d))
            result->status = HST_SERIES_DEGENERATE;
    }
    result->increments = increments;
    result->period = NAN;
    if (result->status != HST_SERIES_OK)
        return;
    bool is_settled = finds_out && hst_fgn_fit_holds(choice.side.fit);
    result->path_warning = choice.side.is_ambiguous ||
                           (!is_settled && hst_fitter_memory_exceeds(fitter, HST_MARK_HALF));
    finish(fitter, result);
}

TEAM_INLINE hst_estimate_result hst_memory_estimate(hst_memory *memory, hst_row row)
{
    const hst_estimate_options *options = &memory->options;
    hst_series_status status = hst_series_read(memory->named[0]->sample.team, row, &memory->series);
    hst_estimate_result found = hst_no_estimate(status, 0);
    found.increments = options->increments;
    if (status == HST_SERIES_OK && options->method == HST_ESTIMATOR_AUTO)
        estimate_auto(memory, &found);
    else if (status == HST_SERIES_OK)
        estimate_named(memory, row, &found);
    if (found.status == HST_SERIES_OK ||
        (found.status == HST_SERIES_AT_BOUND && options->method != HST_ESTIMATOR_AUTO))
        return found;
    hst_estimate_result none =
        hst_no_estimate(found.status, hst_max(0, memory->series.count - found.increments));
    none.at_bound = found.status == HST_SERIES_AT_BOUND;
    none.method = options->method;
    none.increments = found.increments;
    none.period = found.period;
    return none;
}

#endif
