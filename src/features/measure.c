/* Estimates and unit-root tests of a panel, and what to say of them. */
#include "features/measure.h"

#include "base/error.h"
#include "base/size.h"
#include "base/text.h"
#include "device/array.h"
#include "numeric/rows.h"

#include <inttypes.h>

/* Noise on a smoother path gives estimates below this. */
#define SUSPECT_HURST 0.05
/* A copy from a GPU takes as long to start as to move this many values. */
enum { VALUES_A_FETCH = 1 << 14 };

typedef struct measuring {
    hst_call *call;
    int64_t width;
    hst_placement placement;
    hst_measure *measure;
    void *context;
} measuring;

static hst_status measure_in_place(void *context, int64_t first, int64_t count, void *scratch,
                                   hst_error *error)
{
    (void)scratch;
    const measuring *m = context;
    for (int64_t end = first + count; first < end;) {
        hst_array rows = hst_columns_matrix(&m->call->values, first, end - first);
        rows.shape[1] = m->width;
        HST_TRY(m->measure(m->context, first, &rows, m->call->stream, error));
        first += rows.shape[0];
    }
    return HST_OK;
}

static hst_status measure_gathered(void *context, int64_t first, int64_t count, void *scratch,
                                   hst_error *error)
{
    const measuring *m = context;
    hst_array rows = hst_block_matrix(m->call, scratch, 0, count, m->width);
    hst_panel_read(m->call->panel, &m->call->values, first, &m->placement, &rows);
    for (int64_t row = 0; m->call->options.missing == HST_MISSING_FFILL && row < count; row++) {
        hst_run run = hst_run_of_row(&rows, row);
        for (int64_t i = 1; i < run.count; i++)
            if (isnan(hst_run_get(run, i)))
                hst_run_set(run, i, hst_run_get(run, i - 1));
    }
    return m->measure(m->context, first, &rows, NULL, error);
}

hst_status hst_call_measure(hst_call *call, int64_t steps, bool is_on_calendar,
                            hst_measure *measure, void *context)
{
    const hst_panel *panel = call->panel;
    hst_missing rule = call->options.missing;
    measuring m = {call, steps, .measure = measure, .context = context};
    bool is_in_place = !panel->cells && rule != HST_MISSING_FFILL;
    if (!is_on_calendar && panel->info.is_split && rule == HST_MISSING_SKIP) {
        m.placement.is_compact = true;
        m.width = hst_panel_longest_key(panel);
    } else {
        HST_TRY(hst_panel_check_density(panel, &call->to));
    }
    if (!is_in_place || rule == HST_MISSING_ERROR)
        HST_TRY(hst_call_fetch(call));
    for (int64_t series = 0; rule == HST_MISSING_ERROR && series < panel->info.series; series++)
        HST_TRY(hst_call_check_series(call, series, steps, false));
    return hst_call_run_blocks(
        call, &(hst_blocks){m.width, !is_in_place, true,
                            is_in_place ? measure_in_place : measure_gathered, &m});
}

/* Refuses a value that has no log, and counts those that are not NaN. */
static hst_status count_present(const hst_call *call, int64_t series, hst_track track,
                                int64_t steps, int64_t *present)
{
    for (int64_t i = 0; i < track.count && hst_track_step(track, i) < steps; i++) {
        double value = hst_track_value(track, i);
        HST_TRY(hst_check_value(&call->options, &call->to, series, hst_track_row(track, i), value));
        *present += !isnan(value);
    }
    return HST_OK;
}

/* From a GPU it fetches only that series, until so many have failed that one copy of all is
 * quicker. */
static hst_status inspect(hst_call *call, int64_t series, int64_t steps, int64_t *present)
{
    const hst_panel *panel = call->panel;
    if (hst_array_on_host(&call->values) || panel->cells ||
        call->verdict.failed >= hst_array_count(&call->values) / VALUES_A_FETCH) {
        HST_TRY(hst_call_fetch(call));
        return count_present(call, series, hst_panel_track(panel, &call->values, series), steps,
                             present);
    }
    hst_array row = hst_columns_matrix(&call->values, series, 1);
    hst_array fetched;
    hst_stream *stream = NULL;
    HST_TRY(hst_stream_resolve(row.device, call->stream, &stream, call->to.error));
    hst_status status = hst_rows_fetch(&row, stream, &fetched, call->to.error);
    if (status == HST_OK)
        status = count_present(call, series, hst_panel_track(panel, &fetched, 0), steps, present);
    hst_rows_release(&row, &fetched);
    return status;
}

hst_status hst_call_judge(hst_call *call, int64_t series, int64_t steps, hst_series_status status,
                          const char *too_short, const char *degenerate)
{
    call->verdict.tried++;
    if (status == HST_SERIES_OK)
        return HST_OK;
    int64_t present = 0;
    HST_TRY(inspect(call, series, steps, &present));
    hst_diagnostic about = hst_about(HST_CODE_NO_VALUES, series, -1, (double)present);
    char cause[HST_CAUSE_SIZE] = "no values";
    if (status == HST_SERIES_TOO_SHORT) {
        about.code = HST_CODE_TOO_SHORT;
        hst_format(cause, sizeof cause, "too short, with %" PRId64 " value%s%s", present,
                   present == 1 ? "" : "s", too_short);
    } else if (status == HST_SERIES_NOT_FINITE) {
        bool has_gap = call->options.missing == HST_MISSING_PROPAGATE && present < steps;
        about.code = has_gap ? HST_CODE_HAS_GAP : HST_CODE_HAS_INFINITY;
        hst_format(cause, sizeof cause, "a value is %s", has_gap ? "missing (NaN)" : "infinite");
    } else if (status == HST_SERIES_DEGENERATE) {
        about.code = HST_CODE_DEGENERATE;
        hst_format(cause, sizeof cause, "degenerate: %s", degenerate);
    } else if (status == HST_SERIES_NEVER_STATIONARY) {
        about.code = HST_CODE_NEVER_STATIONARY;
        hst_format(cause, sizeof cause, "never stationary, at any d up to 2");
    }
    return hst_call_fail_series(call, about, cause);
}

static hst_status open_call(hst_call *call, const hst_panel *panel,
                            const hst_panel_options *options, const void *results,
                            hst_stream *stream, hst_error *error)
{
    if (!panel || (!results && panel->info.series > 0))
        return HST_FAIL_NULL(error, "the panel or the array of results");
    HST_TRY(hst_call_open(call, NULL, panel, options, NULL, stream, error));
    if (call->options.missing > HST_MISSING_SKIP)
        return HST_FAIL(error, HST_INVALID, "a measure's missing values are skipped or propagate");
    return HST_OK;
}

typedef struct estimation {
    hst_estimate_options options;
    hst_estimate_plan *plan;
    hst_estimate_result *results;
    hst_estimate_curve *curves;
    int64_t curve_count;
} estimation;

static hst_status estimate_rows(void *context, int64_t first, const hst_array *rows,
                                hst_stream *stream, hst_error *error)
{
    const estimation *e = context;
    int64_t drawn = hst_max(0, hst_min(e->curve_count - first, rows->shape[0]));
    hst_array some = hst_rows_slice(rows, 0, drawn);
    hst_array rest = hst_rows_slice(rows, drawn, rows->shape[0]);
    if (drawn > 0)
        HST_TRY(hst_estimate_plan_run(e->plan, &some, e->results + first, e->curves + first, stream,
                                      error));
    return drawn == rows->shape[0]
               ? HST_OK
               : hst_estimate_plan_run(e->plan, &rest, e->results + first + drawn, NULL, stream,
                                       error);
}

static hst_status warn_of_estimate(const hst_call *call, int64_t series,
                                   const hst_estimate_result *result)
{
    hst_diagnostic about = hst_about(HST_CODE_AT_BOUND, series, -1, result->d);
    const char *cause =
        "the estimate is at an end of the method's range, so the model does not hold";
    if (result->path_warning && !result->increments && result->n == HST_ESTIMATE_MIN_VALUES) {
        about.code = HST_CODE_SHORT_PATH;
        cause = "it may be a path, with d near or over 1/2, but has too few increments to measure";
    } else if (result->path_warning && !result->increments) {
        about.code = HST_CODE_LOOKS_LIKE_PATH;
        cause = "it may be a path or a price, with d near or over 1/2, but was taken as it is";
    } else if (result->path_warning) {
        about.code = HST_CODE_INCREMENTS_NOT_STATIONARY;
        cause =
            "local Whittle puts d over 1/2 even for the increments, which may not be stationary";
    } else if (result->method == HST_ESTIMATOR_WHITTLE && result->increments &&
               result->hurst < SUSPECT_HURST) {
        about.code = HST_CODE_MAY_BE_NOISE;
        cause = "so low a hurst is also what noise on a smoother path gives";
    } else if (result->poor_fit && !result->at_bound) {
        about.code = HST_CODE_POOR_FIT;
        cause = "the periodogram rejects fGn, so Whittle's estimate and its se do not hold";
    } else if (!result->at_bound) {
        return HST_OK;
    }
    return HST_WARN(&call->to, about, "%s", cause);
}

static bool is_trend(const hst_estimate_result *result)
{
    return result->period > (double)result->n;
}

/* Says what was found out about a series that has an estimate. */
static hst_status note_choices(const hst_call *call, const hst_estimate_options *options,
                               int64_t series, const hst_estimate_result *result)
{
    if (result->increments && !options->increments)
        HST_TRY(HST_NOTE_THAT(&call->to, hst_about(HST_CODE_TAKEN_FOR_PATH, series, -1, result->d),
                              "taken for a path, so the estimate is that of its increments"));
    if (isnan(result->period))
        return HST_OK;
    if (is_trend(result))
        return HST_NOTE_THAT(&call->to,
                             hst_about(HST_CODE_TREND_REMOVED, series, -1, result->period),
                             "a trend was taken out first");
    return HST_NOTE_THAT(&call->to, hst_about(HST_CODE_CYCLE_REMOVED, series, -1, result->period),
                         "a cycle of %.4g steps was taken out first", result->period);
}

/* For the statuses that only "auto" leaves without numbers. */
static hst_status fail_estimate(hst_call *call, int64_t series, const hst_estimate_result *result)
{
    hst_diagnostic about = hst_about(HST_CODE_OVERDIFFERENCED, series, -1, NAN);
    char cause[HST_CAUSE_SIZE];
    char cycle[HST_TEXT_SIZE] = "";
    if (is_trend(result))
        hst_format(cycle, sizeof cycle, "without its trend, ");
    else if (!isnan(result->period))
        hst_format(cycle, sizeof cycle, "without its cycle of %.4g steps, ", result->period);
    if (result->status == HST_SERIES_AMBIGUOUS) {
        about.code = HST_CODE_PATH_OR_NOISE;
        hst_format(cause, sizeof cause,
                   "%sit is ambiguous: it could be a rough path, or a noise with memory, a "
                   "drifting level, a trend, a slow cycle or outliers",
                   cycle);
    } else if (result->status == HST_SERIES_AT_BOUND) {
        hst_format(cause, sizeof cause,
                   "%sthe memory of its %s is at an end of what can be measured, as when a noise "
                   "has been differenced",
                   cycle, result->increments ? "increments" : "values");
    } else if (is_trend(result)) {
        about.code = HST_CODE_DEGENERATE;
        hst_format(cause, sizeof cause, "it is a smooth trend, with too little noise to measure");
    } else {
        about = hst_about(HST_CODE_CYCLIC, series, -1, result->period);
        hst_format(cause, sizeof cause,
                   "it is made of cycles, the strongest of %.4g steps, which are too many or too "
                   "exact to take out",
                   result->period);
    }
    call->verdict.tried++;
    return hst_call_fail_series(call, about, cause);
}

static hst_status review_estimate(hst_call *call, const hst_estimate_options *options,
                                  int64_t series, const hst_estimate_result *result)
{
    const char *noun = result->increments ? "increments" : "values";
    char cause[HST_CAUSE_SIZE] = ", for so many frequencies or terms";
    if (!isnan(result->d)) {
        call->verdict.tried++;
        HST_TRY(note_choices(call, options, series, result));
        return warn_of_estimate(call, series, result);
    }
    if (result->status == HST_SERIES_CYCLE || result->status == HST_SERIES_AT_BOUND ||
        result->status == HST_SERIES_AMBIGUOUS)
        return fail_estimate(call, series, result);
    if (result->status == HST_SERIES_TOO_SHORT && result->n < HST_ESTIMATE_MIN_VALUES)
        hst_format(cause, sizeof cause, ", where an estimate needs %d %s", HST_ESTIMATE_MIN_VALUES,
                   noun);
    if (result->status == HST_SERIES_TOO_SHORT && result->increments && !options->increments)
        hst_format(cause, sizeof cause, ", where what may be a path needs %d",
                   HST_ESTIMATE_MIN_VALUES + 1);
    if (result->status == HST_SERIES_DEGENERATE)
        hst_format(cause, sizeof cause, "its %s do not vary at the scales that %s uses", noun,
                   hst_estimator_name(options->method));
    return hst_call_judge(call, series, call->panel->info.steps, result->status, cause, cause);
}

static hst_status estimate(hst_call *call, estimation *e)
{
    int64_t steps = call->panel->info.steps;
    e->options.log = call->options.log;
    e->options.skip_missing = call->options.missing == HST_MISSING_SKIP;
    HST_TRY(hst_estimate_plan_create(call->options.device, &e->options, &e->plan, call->to.error));
    HST_TRY(hst_call_measure(call, steps, false, estimate_rows, e));
    for (int64_t series = 0; series < call->panel->info.series; series++)
        HST_TRY(review_estimate(call, &e->options, series, &e->results[series]));
    return hst_call_conclude(call);
}

hst_status hst_panel_estimate(const hst_estimate_options *how, const hst_panel *panel,
                              const hst_panel_options *options, hst_estimate_result *results,
                              hst_estimate_curve *curves, int64_t curve_count, hst_stream *stream,
                              hst_error *error)
{
    estimation e = {.results = results, .curves = curves, .curve_count = curves ? curve_count : 0};
    hst_call call;
    HST_TRY(hst_options_read(how, &e.options, sizeof e.options, "hst_estimate_options", error));
    e.options.size = sizeof e.options;
    HST_TRY(open_call(&call, panel, options, results, stream, error));
    hst_status status = estimate(&call, &e);
    hst_estimate_plan_free(e.plan);
    return hst_call_close(&call, status);
}

typedef struct testing {
    hst_unitroot_options options;
    hst_unitroot_plan *plan;
    hst_unitroot_result *results;
} testing;

static hst_status test_rows(void *context, int64_t first, const hst_array *rows, hst_stream *stream,
                            hst_error *error)
{
    const testing *t = context;
    return hst_unitroot_plan_run(t->plan, rows, t->results + first, stream, error);
}

static hst_status test(hst_call *call, testing *t)
{
    int64_t steps = call->panel->info.steps;
    t->options.log = call->options.log;
    t->options.skip_missing = call->options.missing == HST_MISSING_SKIP;
    HST_TRY(hst_unitroot_plan_create(call->options.device, &t->options, &t->plan, call->to.error));
    HST_TRY(hst_call_measure(call, steps, false, test_rows, t));
    for (int64_t series = 0; series < call->panel->info.series; series++)
        HST_TRY(hst_call_judge(call, series, steps, t->results[series].status,
                               t->options.lags > 0 ? ", for so many lags" : "", HST_NO_NOISE));
    return hst_call_conclude(call);
}

hst_status hst_panel_unitroot(const hst_unitroot_options *how, const hst_panel *panel,
                              const hst_panel_options *options, hst_unitroot_result *results,
                              hst_stream *stream, hst_error *error)
{
    testing t = {.results = results};
    hst_call call;
    HST_TRY(hst_options_read(how, &t.options, sizeof t.options, "hst_unitroot_options", error));
    t.options.size = sizeof t.options;
    HST_TRY(open_call(&call, panel, options, results, stream, error));
    hst_status status = test(&call, &t);
    hst_unitroot_plan_free(t.plan);
    return hst_call_close(&call, status);
}
