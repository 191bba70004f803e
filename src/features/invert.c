/* Turns a panel of differences back into levels. Rows that need no arranging are used where they
 * lie. For others a block has three matrices on the axis that the panel shares with its history:
 * the differences, the levels that are known, and the result. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "base/text.h"
#include "features/on_device.h"
#include "features/periods.h"
#include "features/warmup.h"
#include "fracdiff/inverse.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <stdlib.h>

/* How far a first level may be from the history's. Features may have been saved with few digits. */
#define TOLERANCE 1e-3

typedef struct series_outcome {
    bool has_difference;
    bool lacks_levels;
    bool is_lost;        /* a difference has no finite level */
    bool misses_history; /* with its first level */
    bool has_more_rows;  /* than the history, where they overlap, and misses it */
    bool overlaps;       /* a difference stands where the history has a level */
    int64_t levels;      /* before its first difference */
    int64_t needed;
} series_outcome;

typedef struct inversion {
    hst_call call;
    hst_pairing pairing;
    hst_alignment alignment;
    hst_fit_plans *plans;
    series_outcome *outcomes;
} inversion;

typedef struct inverse_block {
    hst_array differences;
    hst_array known;
    hst_array levels;
} inverse_block;

static bool is_partial(const inversion *v, const hst_fit_order *order)
{
    return !v->pairing.periods &&
           (order->expanding || v->call.options.warmup == HST_WARMUP_PARTIAL);
}

static int64_t levels_needed(const inversion *v, int64_t series)
{
    const hst_fit_order *order = hst_paired_order(&v->pairing, series);
    int64_t needed = 0;
    for (int64_t period = 0; order && !is_partial(v, order) && period < v->pairing.fit->periods;
         period++) {
        int64_t id = hst_paired_plan(&v->pairing, series, period);
        needed = hst_max(needed, id < 0 ? 0 : v->pairing.fit->planned[id]->span - 1);
    }
    return needed;
}

static void count_levels(const inversion *v, int64_t series, int64_t levels)
{
    series_outcome *outcome = &v->outcomes[series];
    outcome->levels = levels;
    outcome->needed = hst_max(outcome->needed, levels_needed(v, series));
    outcome->lacks_levels = outcome->levels < outcome->needed;
}

static void check_starts(const inversion *v, int64_t first, const inverse_block *block,
                         int64_t start)
{
    const hst_panel_options *options = &v->call.options;
    for (int64_t i = 0; i < block->differences.shape[0]; i++) {
        const hst_fit_order *order = hst_paired_order(&v->pairing, first + i);
        int64_t enough = hst_max(levels_needed(v, first + i), order ? order->span : 0);
        count_levels(v, first + i,
                     hst_inverse_levels_before(options->missing, options->log,
                                               hst_run_of_row(&block->differences, i),
                                               hst_run_of_row(&block->known, i), start, enough));
    }
}

static hst_status run_plan(const inversion *v, int64_t id, const inverse_block *block,
                           int64_t start, hst_error *error)
{
    void *plan = NULL;
    HST_TRY(hst_fit_plan_acquire(v->plans, id, &plan, error));
    hst_status status = hst_inverse_run(plan, &block->differences, &block->known, start,
                                        &block->levels, NULL, error);
    hst_fit_plan_release(v->plans, plan);
    return status;
}

/* The levels of each period are known to the next. Where there is no order, they are the history's.
 */
static hst_status run_periods(const inversion *v, int64_t series, const inverse_block *row,
                              hst_error *error)
{
    hst_run known = hst_run_of_row(&row->known, 0);
    hst_run levels = hst_run_of_row(&row->levels, 0);
    for (int64_t period = -1, begin = 0; period < v->pairing.fit->periods; period++) {
        int64_t end = hst_period_start(&v->call, &v->pairing, &v->alignment, period + 1);
        int64_t id = period < 0 ? -1 : hst_paired_plan(&v->pairing, series, period);
        if (id >= 0 && begin < end) {
            int64_t from = hst_reach_back((hst_track){known, NULL, end}, begin,
                                          v->pairing.fit->planned[id]->span);
            const inverse_block part = {hst_matrix_columns(&row->differences, begin, end),
                                        hst_matrix_columns(&row->known, from, end),
                                        hst_matrix_columns(&row->levels, begin, end)};
            HST_TRY(run_plan(v, id, &part, begin - from, error));
        }
        for (; begin < end; begin++)
            hst_run_set(id < 0 ? levels : known, begin,
                        hst_run_get(id < 0 ? known : levels, begin));
    }
    return HST_OK;
}

/* Differences that start with the history, or just after its warm-up, are most likely its own.
 * Their first level has little rounding, so one far from the history's shows that the fit is not
 * theirs. With differences between its levels, it shows that the history has lost rows. */
static void review(const inversion *v, int64_t series, const hst_inverse_survey *survey,
                   int64_t length)
{
    series_outcome *outcome = &v->outcomes[series];
    const hst_fit_order *order = hst_paired_order(&v->pairing, series);
    if (!order)
        return;
    outcome->has_difference = survey->first_present < length;
    outcome->overlaps = survey->first_overlap < length;
    outcome->is_lost = survey->is_lost;
    bool is_far = outcome->overlaps && fabs(survey->miss) > TOLERANCE * survey->size;
    outcome->misses_history = is_far && survey->first_overlap == survey->first_present &&
                              (hst_placed(&v->alignment.input, 0) == 0 ||
                               outcome->levels < order->span || v->alignment.is_by_labels);
    outcome->has_more_rows = is_far && survey->first_alone < survey->last_overlap;
}

static void review_rows(const inversion *v, int64_t first, const inverse_block *block,
                        int64_t start)
{
    for (int64_t i = 0; i < block->differences.shape[0]; i++) {
        hst_inverse_survey survey = hst_inverse_survey_of(hst_run_of_row(&block->differences, i),
                                                          hst_run_of_row(&block->known, i), start,
                                                          hst_run_of_row(&block->levels, i));
        review(v, first + i, &survey, block->differences.shape[1]);
    }
}

/* A series that lacks levels has the whole call refused, so its results do not matter. */
static hst_status run_in_place(void *context, int64_t first, int64_t count, void *scratch,
                               hst_error *error)
{
    (void)scratch;
    const inversion *v = context;
    const hst_call *call = &v->call;
    int64_t start = v->alignment.input.shift;
    for (int64_t end = first + count, run = 0; first < end; first += run) {
        run = hst_paired_run(&v->pairing, first, end - first);
        const inverse_block some = {hst_columns_matrix(&call->values, first, run),
                                    v->alignment.has_history
                                        ? hst_columns_matrix(&call->history, first, run)
                                        : hst_array_matrix(NULL, NULL, call->values.dtype, run, 0),
                                    hst_columns_matrix(&call->out, first, run)};
        check_starts(v, first, &some, start);
        int64_t id = hst_paired_plan(&v->pairing, first, 0);
        if (id < 0)
            hst_fill_with_nan(&some.levels);
        else
            HST_TRY(run_plan(v, id, &some, start, error));
        review_rows(v, first, &some, start);
    }
    return HST_OK;
}

static hst_status run_gathered(void *context, int64_t first, int64_t count, void *scratch,
                               hst_error *error)
{
    const inversion *v = context;
    const hst_call *call = &v->call;
    int64_t width = v->alignment.length;
    const inverse_block all = {hst_block_matrix(call, scratch, 0, count, width),
                               hst_block_matrix(call, scratch, 1, count, width),
                               hst_block_matrix(call, scratch, 2, count, width)};
    hst_panel_read(call->panel, &call->values, first, &v->alignment.input, &all.differences);
    hst_paired_read_history(call, &v->pairing, first, &v->alignment.history, &all.known);
    check_starts(v, first, &all, 0);
    /* A series without enough levels is emptied, so that it does not stop the others. */
    for (int64_t i = 0; i < count; i++)
        if (v->outcomes[first + i].lacks_levels)
            hst_run_fill(hst_run_of_row(&all.differences, i), NAN);
    for (int64_t done = 0, run = 0; done < count; done += run) {
        run = hst_paired_run(&v->pairing, first + done, count - done);
        const inverse_block some = {hst_rows_slice(&all.differences, done, run),
                                    hst_rows_slice(&all.known, done, run),
                                    hst_rows_slice(&all.levels, done, run)};
        int64_t id = hst_paired_plan(&v->pairing, first + done, 0);
        if (v->pairing.periods)
            HST_TRY(run_periods(v, first + done, &some, error));
        else if (id >= 0)
            HST_TRY(run_plan(v, id, &some, 0, error));
    }
    if (v->pairing.periods) {
        hst_fill_with_nan(&all.known);
        hst_paired_read_history(call, &v->pairing, first, &v->alignment.history, &all.known);
    }
    review_rows(v, first, &all, 0);
    hst_panel_write(call->panel, &call->out, first, &v->alignment.input, &all.levels);
    return HST_OK;
}

/* The inverse refuses a level that it uses, a step with neither a level nor a difference, or the
 * growth of its rounding. */
static hst_status locate_refusal(const inversion *v)
{
    const hst_call *call = &v->call;
    hst_call plain = *call;
    plain.options.log = false;
    for (int64_t series = 0; series < call->panel->info.series; series++) {
        if (!hst_paired_order(&v->pairing, series))
            continue;
        if (v->alignment.has_history)
            HST_TRY(hst_call_check_series(call, v->pairing.in_history[series],
                                          call->options.history->info.steps, true));
        hst_track track = hst_panel_track(call->panel, &call->values, series);
        int64_t known =
            !v->alignment.has_history
                ? -1
                : hst_placed(&v->alignment.history, call->options.history->info.steps - 1);
        for (int64_t i = 0; i < track.count; i++)
            if (hst_placed(&v->alignment.input, hst_track_step(track, i)) > known)
                HST_TRY(hst_check_value(&plain.options, &call->to, series, hst_track_row(track, i),
                                        hst_track_value(track, i)));
    }
    return HST_REFUSE(&call->to, hst_about_table(HST_CODE_ROUNDING_GROWS), "%s",
                      call->to.error->message);
}

static hst_status report_series(inversion *v, int64_t series)
{
    const series_outcome *outcome = &v->outcomes[series];
    const hst_reporter *to = &v->call.to;
    char cause[HST_CAUSE_SIZE];
    v->call.verdict.tried++;
    if (outcome->lacks_levels) {
        hst_diagnostic about =
            hst_about(HST_CODE_HISTORY_TOO_SHORT, series, -1, (double)outcome->levels);
        hst_format(cause, sizeof cause,
                   "the inverse needs %" PRId64
                   " levels before the first difference, and the history has %" PRId64,
                   outcome->needed, outcome->levels);
        return v->call.panel->info.is_split ? hst_call_fail_series(&v->call, about, cause)
                                            : HST_REFUSE(to, about, "%s", cause);
    }
    if (!outcome->has_difference)
        return hst_call_fail_series(&v->call, hst_about(HST_CODE_NO_VALUES, series, -1, 0),
                                    "no values");
    if (outcome->misses_history)
        HST_TRY(HST_WARN(to, hst_about(HST_CODE_FIRST_LEVEL_DIFFERS, series, -1, NAN),
                         "the first level is not the history's; unless these are forecasts%s, they "
                         "were made with another order, window or log",
                         v->alignment.is_by_labels ? ", or their index misplaces them" : ""));
    else if (outcome->has_more_rows)
        HST_TRY(HST_WARN(to, hst_about(HST_CODE_FIRST_LEVEL_DIFFERS, series, -1, NAN),
                         "the levels are not the history's, which lacks some of their rows; unless "
                         "these are forecasts, it lacks earlier ones that they depend on"));
    if (outcome->is_lost)
        HST_TRY(HST_WARN(to, hst_about(HST_CODE_LEVELS_LOST, series, -1, NAN),
                         "levels are lost after a value that is missing or too large"));
    return HST_OK;
}

/* Whether the differences are consecutive steps beside the history, and each has a place in `out`.
 */
static bool is_lined_up(const inversion *v)
{
    return !v->alignment.columns &&
           v->call.out.shape[v->call.out.rank - 1] == v->call.panel->info.steps;
}

/* It also finds the cause of whatever a GPU refuses. */
static hst_status invert_on_host(inversion *v, const hst_fit *fit)
{
    hst_call *call = &v->call;
    HST_TRY(hst_call_fetch(call));
    HST_TRY(hst_device_open("cpu", &call->options.device, call->to.error));
    if (call->panel->has_stray_rows)
        hst_fill_with_nan(&call->out);
    /* The levels are counted here, so the plans need not. */
    hst_diff_options shared = hst_fit_diff_options(&call->options, call->values.dtype, 0);
    shared.warmup = HST_WARMUP_PARTIAL;
    HST_TRY(
        hst_fit_plans_borrow(fit, call->options.device, &shared, true, &v->plans, call->to.error));
    /* Where time runs down the rows, gathering pays unless it is mostly of unused history. */
    bool is_in_place = hst_call_is_plain(call, &v->pairing) && is_lined_up(v) &&
                       (call->values.strides[call->values.rank - 1] == 1 ||
                        v->alignment.input.shift > call->panel->info.steps);
    const hst_blocks blocks = {v->alignment.length, is_in_place ? 0 : 3, false,
                               is_in_place ? run_in_place : run_gathered, v};
    hst_status status = hst_call_run_blocks(call, &blocks);
    return status == HST_INVALID ? locate_refusal(v) : status;
}

static hst_status invert(inversion *v, const hst_fit *fit)
{
    hst_call *call = &v->call;
    int64_t count = call->panel->info.series;
    HST_TRY(hst_align(call, fit, true, &v->pairing, &v->alignment));
    for (int64_t series = 0; !v->alignment.has_history && series < count; series++) {
        const hst_fit_order *order = hst_paired_order(&v->pairing, series);
        if (order && order->span > 1 && !is_partial(v, order))
            return HST_REFUSE(&call->to, hst_about_table(HST_CODE_NEEDS_HISTORY),
                              "every level depends on the %" PRId64
                              " before it, so the inverse needs a history",
                              order->span - 1);
    }
    HST_TRY(hst_panel_check_density(call->panel, &call->to));
    if (!(v->outcomes = hst_zeroed(count, sizeof *v->outcomes, "the series", call->to.error)))
        return HST_OUT_OF_MEMORY;
    HST_SCOPED(buffer) surveys = NULL;
    if (hst_call_is_on_device(call, &v->pairing) && is_lined_up(v))
        HST_TRY(hst_device_invert(call, &v->pairing, v->alignment.has_history,
                                  v->alignment.input.shift, &surveys));
    const hst_inverse_survey *found = hst_buffer_data(surveys);
    for (int64_t series = 0; found && series < count; series++) {
        count_levels(v, series, found[series].levels);
        review(v, series, &found[series], call->panel->info.steps);
    }
    if (!found)
        HST_TRY(invert_on_host(v, fit));
    bool overlaps = false;
    for (int64_t series = 0; series < count; series++) {
        overlaps |= v->outcomes[series].overlaps;
        if (hst_paired_order(&v->pairing, series))
            HST_TRY(report_series(v, series));
    }
    /* Levels at the times of forecasts could be taken for the base of each, and are not. */
    if (overlaps)
        HST_TRY(HST_NOTE_THAT(
            &call->to, hst_about_table(HST_CODE_HISTORY_OVERLAPS),
            "where they overlap, the history is used only in place of missing differences"));
    return hst_call_conclude(call);
}

hst_status hst_fit_invert(const hst_fit *fit, const hst_panel *panel,
                          const hst_panel_options *options, const hst_array *out,
                          hst_stream *stream, hst_error *error)
{
    if (!fit || !panel || !out)
        return HST_FAIL_NULL(error, "the fit, the panel or the output");
    inversion v = {0};
    hst_error unwanted;
    HST_TRY(hst_call_open(&v.call, fit, panel, options, out, stream, error ? error : &unwanted));
    hst_status status = invert(&v, fit);
    hst_fit_plans_return(fit, v.plans);
    free(v.outcomes);
    hst_alignment_free(&v.alignment);
    hst_pairing_free(&v.pairing);
    return hst_call_close(&v.call, status);
}
