#include "features/warmup.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "features/alignment.h"
#include "features/on_device.h"
#include "features/table/gaps.h"

int64_t hst_reach_back(hst_track row, int64_t end, int64_t count)
{
    while (end > 0 && count > 0)
        count -= !isnan(hst_track_value(row, --end));
    return end;
}

/* The step of a series' first full window, or `steps` if it has none. */
static int64_t first_full_step(hst_track levels, hst_missing rule, int64_t span, int64_t steps)
{
    int64_t seen = 0;
    for (int64_t i = 0; i < levels.count; i++) {
        if (isnan(hst_track_value(levels, i)))
            continue;
        if (rule == HST_MISSING_FFILL)
            return hst_min(steps, hst_track_step(levels, i) + span - 1);
        if (++seen == span)
            return hst_track_step(levels, i);
    }
    return steps;
}

/* The step of a series' first result, as it would be if the panel with `values` were transformed.
 * With NULL values, gaps do not count. */
static int64_t first_result(const hst_call *call, const hst_pairing *pairing, int64_t series,
                            const hst_panel *panel, const hst_array *values, int64_t own)
{
    int64_t steps = panel->info.steps;
    int64_t period = 0;
    while (period < pairing->fit->periods && hst_paired_plan(pairing, series, period) < 0)
        period++;
    if (period == pairing->fit->periods || own < 0)
        return steps;
    int64_t span = pairing->fit->planned[hst_paired_plan(pairing, series, period)]->span;
    int64_t first = hst_max(0, span - 1);
    bool counts_gaps = call->options.missing != HST_MISSING_PROPAGATE || panel->info.is_split;
    if (values && counts_gaps && span > 0)
        first = first_full_step(hst_panel_track(panel, values, own), call->options.missing, span,
                                steps);
    return hst_min(steps, pairing->periods ? hst_max(first, pairing->periods[period]) : first);
}

static int64_t first_present(hst_track track)
{
    int64_t i = 0;
    while (i < track.count && isnan(hst_track_value(track, i)))
        i++;
    return i;
}

/* The first partial sum is the first level, and the second is the next less d times that, which
 * forecasts would be only by chance. Where that shows nothing, the lengths must agree too. */
static bool starts_with_partial_sums(const hst_call *call, const hst_fit_order *order,
                                     const hst_inverse_survey *start, bool are_equally_long)
{
    double tolerance =
        call->values.dtype == HST_F32 || call->history.dtype == HST_F32 ? 1e-5 : 1e-12;
    double before = 0;
    bool has_shown = false;
    for (int i = 0; i < 2; i++) {
        double level = call->options.log ? log(start->known[i]) : start->known[i];
        double error = fabs(start->differences[i] - (level - order->d * before));
        if (i > 0 && isnan(error))
            break;
        if (!(error <= tolerance * (fabs(level) + fabs(order->d * before))))
            return false;
        has_shown = i > 0 && (level != 0 || before != 0);
        before = order->span == 1 ? 0 : level;
    }
    return has_shown || are_equally_long;
}

static hst_inverse_survey survey_start(hst_track differences, hst_track levels)
{
    hst_inverse_survey start = {.first_present = first_present(differences)};
    for (int64_t i = 0, at = start.first_present; i < 2; i++, at++) {
        start.differences[i] = at < differences.count ? hst_track_value(differences, at) : NAN;
        start.known[i] = at < levels.count ? hst_track_value(levels, at) : NAN;
    }
    return start;
}

/* The shortest of the series' warm-ups that have `least` steps or more. */
static int64_t shortest_warmup(const hst_call *call, const hst_pairing *pairing, int64_t least)
{
    int64_t shortest = INT64_MAX;
    for (int64_t series = 0; series < call->panel->info.series; series++) {
        const hst_fit_order *order = hst_paired_order(pairing, series);
        int64_t warmup = order ? hst_max(0, order->span - 1) : -1;
        shortest = warmup >= least ? hst_min(shortest, warmup) : shortest;
    }
    return shortest;
}

/* Our own output starts with a warm-up, of missing values or of partial sums. A series that has no
 * warm-up starts with the sums, whatever the others do. `surveys` is NULL if the values are on the
 * host. */
static bool starts_with_warmup(const hst_call *call, const hst_pairing *pairing,
                               const hst_inverse_survey *surveys)
{
    int64_t warmup = shortest_warmup(call, pairing, 1);
    for (int64_t series = 0; series < call->panel->info.series; series++) {
        const hst_fit_order *order = hst_paired_order(pairing, series);
        hst_track differences = {.count = call->panel->info.steps};
        hst_track levels = {.count = call->options.history->info.steps};
        if (!order)
            continue;
        if (!surveys) {
            differences = hst_panel_track(call->panel, &call->values, series);
            levels =
                hst_panel_track(call->options.history, &call->history, pairing->in_history[series]);
        }
        hst_inverse_survey start = surveys ? surveys[series] : survey_start(differences, levels);
        int64_t first = start.first_present;
        if (first != differences.count && (order->span <= 1 || first < warmup) &&
            !starts_with_partial_sums(call, order, &start, levels.count == differences.count))
            return false;
    }
    return true;
}

/* The warm-up that is dropped from the history's own differences. */
static int64_t warmup_with_gaps(const hst_call *call, const hst_pairing *pairing)
{
    const hst_panel *history = call->options.history;
    int64_t steps = history->info.steps;
    for (int64_t series = 0; series < call->panel->info.series; series++)
        steps = hst_min(steps, first_result(call, pairing, series, history, &call->history,
                                            pairing->in_history[series]));
    return steps;
}

hst_status hst_start_by_warmup(hst_call *call, const hst_pairing *pairing, int64_t *start)
{
    int64_t steps = call->options.history->info.steps;
    *start = steps - call->panel->info.steps;
    if (call->options.drops_warmup && *start == shortest_warmup(call, pairing, 0))
        return HST_OK;
    if (call->options.drops_warmup && *start >= 0 && call->options.missing != HST_MISSING_PROPAGATE)
        HST_TRY(hst_call_fetch(call));
    if (call->options.drops_warmup && *start >= 0 && *start == warmup_with_gaps(call, pairing))
        return HST_OK;
    HST_SCOPED(buffer) surveys = NULL;
    if (!hst_array_on_host(&call->values))
        HST_TRY(hst_device_survey(call, &surveys));
    *start = starts_with_warmup(call, pairing, hst_buffer_data(surveys)) ? 0 : steps;
    return HST_OK;
}

static void mark_warmup(const hst_call *call, const hst_pairing *pairing, int64_t *steps,
                        bool *rows)
{
    const hst_panel *panel = call->panel;
    const hst_array *values = panel->table.is_array ? NULL : &call->values;
    *steps = panel->info.steps;
    for (int64_t row = 0; rows && row < panel->rows; row++)
        rows[row] = true;
    for (int64_t key = 0; key < panel->info.keys; key++) {
        int64_t first = panel->info.steps;
        /* One order gives every series of an array the same warm-up. */
        int64_t end = values || pairing->in_fit ? panel->info.series : 1;
        for (int64_t series = key; series < end; series += panel->info.keys)
            first = hst_min(first, first_result(call, pairing, series, panel, values, series));
        *steps = hst_min(*steps, first);
        hst_track track = rows ? hst_panel_track(panel, &call->values, key) : (hst_track){0};
        for (int64_t i = 0; i < track.count; i++)
            rows[hst_track_row(track, i)] = hst_track_step(track, i) < first;
    }
}

hst_status hst_fit_warmup(const hst_fit *fit, const hst_panel *panel,
                          const hst_panel_options *options, int64_t *steps, bool *rows,
                          hst_error *error)
{
    if (!fit || !panel || !steps)
        return HST_FAIL_NULL(error, "the fit, the panel or the place for the steps");
    hst_call call;
    hst_pairing pairing;
    hst_alignment alignment;
    HST_TRY(hst_call_open(&call, fit, panel, options, NULL, NULL, error));
    call.options.history = NULL;
    call.options.has_start = false;
    hst_status status = hst_align(&call, fit, false, &pairing, &alignment);
    if (status == HST_OK && !panel->table.is_array)
        status = hst_call_fetch(&call);
    if (status == HST_OK)
        mark_warmup(&call, &pairing, steps, panel->info.series > 0 ? rows : NULL);
    hst_alignment_free(&alignment);
    hst_pairing_free(&pairing);
    return hst_call_close(&call, status);
}

hst_status hst_fit_mark_history(const hst_fit *fit, const hst_panel *panel, bool *rows,
                                hst_error *error)
{
    if (!fit || !panel || !rows)
        return HST_FAIL_NULL(error, "the fit, the panel or the flags");
    int64_t span = 1;
    for (int64_t id = 0; id < fit->plan_count; id++)
        span = fit->planned[id]->expanding ? INT64_MAX : hst_max(span, fit->planned[id]->span);
    hst_call call;
    HST_TRY(hst_call_open(&call, fit, panel, NULL, NULL, NULL, error));
    hst_status status = hst_call_fetch(&call);
    memset(rows, 0, (size_t)panel->rows * sizeof *rows);
    bool is_dated = hst_panel_date_readings(panel) || (panel->readings && !panel->table.is_index);
    for (int64_t series = 0; status == HST_OK && is_dated && series < panel->info.series;
         series++) {
        hst_track track = hst_panel_track(panel, &call.values, series);
        int64_t first = hst_reach_back(track, track.count, span);
        first = hst_min(first, track.count - STEPS_TO_JUDGE_GAPS);
        for (int64_t i = hst_max(first, first_present(track)); i < track.count; i++)
            rows[hst_track_row(track, i)] = true;
    }
    return hst_call_close(&call, status);
}
