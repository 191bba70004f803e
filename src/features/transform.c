/* Differences a panel, a block of series at a time. Series that already lie along rows are used
 * where they are. Others are gathered into a block that stays in the cache, and scattered back. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/array.h"
#include "features/on_device.h"
#include "features/periods.h"
#include "features/warmup.h"
#include "features/yield.h"
#include "numeric/rows.h"

#include <stdlib.h>

typedef struct transformation {
    hst_call call;
    hst_pairing pairing;
    hst_alignment alignment;
    hst_fit_plans *plans;
    hst_yield *yields; /* NULL if the results cannot be looked at */
} transformation;

/* `out` gets the last results. Without an order, or a full window, they are NaN. */
static hst_status run_plan(const transformation *t, int64_t id, const hst_array *in,
                           const hst_array *out, hst_error *error)
{
    const hst_call *call = &t->call;
    if (id < 0 || in->shape[1] < hst_steps_needed(&call->options, t->pairing.fit->planned[id])) {
        static const double nan_f64 = NAN;
        static const float nan_f32 = NAN;
        const void *nan = out->dtype == HST_F32 ? (const void *)&nan_f32 : &nan_f64;
        hst_array nans =
            hst_array_matrix((void *)nan, NULL, out->dtype, out->shape[0], out->shape[1]);
        nans.strides[0] = nans.strides[1] = 0;
        return hst_array_copy(out, &nans, call->stream, error);
    }
    void *plan = NULL;
    HST_TRY(hst_fit_plan_acquire(t->plans, id, &plan, error));
    hst_status status = hst_diff_run(plan, in, out, call->stream, error);
    hst_fit_plan_release(t->plans, plan);
    return status;
}

static void count_yields(const transformation *t, int64_t first, const hst_array *in,
                         const hst_array *out)
{
    for (int64_t i = 0; t->yields && i < in->shape[0]; i++)
        hst_yield_count(&t->yields[first + i], t->call.options.missing, hst_run_of_row(in, i),
                        hst_run_of_row(out, i));
}

static hst_status run_in_place(void *context, int64_t first, int64_t count, void *scratch,
                               hst_error *error)
{
    (void)scratch;
    const transformation *t = context;
    for (int64_t end = first + count, run = 0; first < end; first += run) {
        hst_array in = hst_columns_matrix(&t->call.values, first,
                                          hst_paired_run(&t->pairing, first, end - first));
        hst_array out = hst_columns_matrix(&t->call.out, first, in.shape[0]);
        in.shape[0] = run = out.shape[0];
        HST_TRY(run_plan(t, hst_paired_plan(&t->pairing, first, 0), &in, &out, error));
        count_yields(t, first, &in, &out);
    }
    return HST_OK;
}

/* Each period reaches back into those before it, for its first windows. */
static hst_status run_periods(const transformation *t, int64_t series, const hst_array *in,
                              const hst_array *out, hst_error *error)
{
    const hst_fit *fit = t->pairing.fit;
    for (int64_t period = 0, next = 1; period < fit->periods; period = next++) {
        int64_t id = hst_paired_plan(&t->pairing, series, period);
        while (next < fit->periods && hst_paired_plan(&t->pairing, series, next) == id)
            next++;
        int64_t begin = hst_period_start(&t->call, &t->pairing, &t->alignment, period);
        int64_t end =
            hst_min(in->shape[1], hst_period_start(&t->call, &t->pairing, &t->alignment, next));
        if (id < 0 || begin >= end)
            continue;
        int64_t from = 0;
        if (in->shape[0] == 1 && !fit->planned[id]->expanding)
            from = hst_reach_back((hst_track){hst_run_of_row(in, 0), NULL, end}, begin,
                                  fit->planned[id]->span);
        hst_array levels = hst_matrix_columns(in, from, end);
        hst_array results = hst_matrix_columns(out, begin, end);
        HST_TRY(run_plan(t, id, &levels, &results, error));
    }
    return HST_OK;
}

static hst_status run_gathered(void *context, int64_t first, int64_t count, void *scratch,
                               hst_error *error)
{
    const transformation *t = context;
    const hst_call *call = &t->call;
    const hst_panel *panel = call->panel;
    int64_t width = t->alignment.input.is_compact ? 0 : t->alignment.length;
    for (int64_t i = 0; t->alignment.input.is_compact && i < count; i++)
        width = hst_max(width, panel->keys[(first + i) % panel->info.keys].cell_count);
    hst_array in = hst_block_matrix(call, scratch, 0, count, width);
    hst_array out = hst_block_matrix(call, scratch, 1, count, width);
    if (t->alignment.has_history)
        hst_paired_read_history(call, &t->pairing, first, &t->alignment.history, &in);
    hst_panel_read(panel, &call->values, first, &t->alignment.input, &in);
    for (int64_t done = 0, run = 0; done < count; done += run) {
        run = hst_paired_run(&t->pairing, first + done, count - done);
        hst_array levels = hst_rows_slice(&in, done, run);
        hst_array results = hst_rows_slice(&out, done, run);
        HST_TRY(run_periods(t, first + done, &levels, &results, error));
    }
    count_yields(t, first, &in, &out);
    hst_panel_write(panel, &call->out, first, &t->alignment.input, &out);
    return HST_OK;
}

/* The filter names a value by its place in a block. This finds the first in the panel. */
static hst_status locate_refusal(transformation *t)
{
    hst_call *call = &t->call;
    HST_TRY(hst_call_fetch(call));
    for (int64_t series = 0; series < call->panel->info.series; series++) {
        if (!hst_paired_order(&t->pairing, series))
            continue;
        if (t->alignment.has_history && t->pairing.in_history[series] >= 0)
            HST_TRY(hst_call_check_series(call, t->pairing.in_history[series],
                                          call->options.history->info.steps, true));
        HST_TRY(hst_call_check_series(call, series, call->panel->info.steps, false));
    }
    return HST_INVALID;
}

static hst_status check_length(const transformation *t)
{
    int64_t needed = INT64_MAX;
    int64_t count = t->pairing.in_fit ? t->call.panel->info.series : 1;
    for (int64_t series = 0; series < count && needed > t->alignment.length; series++) {
        const hst_fit_order *order = hst_paired_order(&t->pairing, series);
        needed = order ? hst_min(needed, hst_steps_needed(&t->call.options, order)) : needed;
    }
    if (needed == INT64_MAX || t->alignment.length >= needed || t->call.options.allows_short)
        return HST_OK;
    return hst_refuse_short(&t->call, needed, t->alignment.length);
}

/* So that no two threads make the same plan. */
static hst_status plan_ahead(const transformation *t, int64_t width)
{
    const hst_fit *fit = t->pairing.fit;
    int64_t count = t->pairing.in_fit ? t->call.panel->info.series * fit->periods : 1;
    for (int64_t i = 0; hst_fit_plans_are_kept(t->plans) && i < count; i++) {
        int64_t id = hst_paired_plan(&t->pairing, i / fit->periods, i % fit->periods);
        void *plan = NULL;
        if (id >= 0 && width >= hst_steps_needed(&t->call.options, fit->planned[id]))
            HST_TRY(hst_fit_plan_acquire(t->plans, id, &plan, t->call.to.error));
    }
    return HST_OK;
}

static hst_status run_plans(transformation *t, const hst_fit *fit, bool is_in_place)
{
    hst_call *call = &t->call;
    int64_t width =
        t->alignment.input.is_compact ? hst_panel_longest_key(call->panel) : t->alignment.length;
    const hst_diff_options shared = hst_fit_diff_options(&call->options, call->values.dtype, width);
    HST_TRY(
        hst_fit_plans_borrow(fit, call->options.device, &shared, false, &t->plans, call->to.error));
    HST_TRY(plan_ahead(t, width));
    const hst_blocks blocks = {width, is_in_place ? 0 : 2, is_in_place && fit->plan_count == 1,
                               is_in_place ? run_in_place : run_gathered, t};
    return hst_call_run_blocks(call, &blocks);
}

/* A history is joined to the values, so that they are one array whose last results are wanted. */
static hst_status run_on_device(transformation *t, const hst_fit *fit)
{
    hst_call *call = &t->call;
    const hst_array values = call->values;
    HST_SCOPED(buffer) joined = NULL;
    if (t->alignment.has_history)
        HST_TRY(hst_device_join_history(call, &joined, &call->values));
    bool is_done = false;
    hst_status status = hst_device_transform(call, &t->pairing, &is_done);
    if (status == HST_OK && !is_done)
        status = run_plans(t, fit, true);
    call->values = values;
    return status;
}

static hst_status transform(transformation *t, const hst_fit *fit)
{
    hst_call *call = &t->call;
    const hst_panel *panel = call->panel;
    HST_TRY(hst_align(call, fit, false, &t->pairing, &t->alignment));
    HST_TRY(check_length(t));
    bool is_plain = !t->alignment.has_history && !t->pairing.periods;
    bool is_in_place = is_plain && !panel->cells;
    /* Where gaps are skipped, the times that a key lacks need no room. */
    t->alignment.input.is_compact = is_plain && panel->info.is_split && !panel->table.is_wide &&
                                    call->options.missing == HST_MISSING_SKIP;
    if (!t->alignment.input.is_compact)
        HST_TRY(hst_panel_check_density(panel, &call->to));
    bool is_on_device = hst_call_is_on_device(call, &t->pairing) &&
                        (!t->alignment.has_history ||
                         t->alignment.input.shift == call->options.history->info.steps);
    if (!is_in_place && !is_on_device)
        HST_TRY(hst_call_fetch(call));
    if (panel->has_stray_rows)
        hst_fill_with_nan(&call->out);
    if (!call->stream && hst_array_on_host(&call->values) && hst_array_on_host(&call->out) &&
        !(t->yields =
              hst_zeroed(panel->info.series, sizeof *t->yields, "the series", call->to.error)))
        return HST_OUT_OF_MEMORY;

    hst_status status = is_on_device ? run_on_device(t, fit) : run_plans(t, fit, is_in_place);
    if (status != HST_OK)
        return status == HST_INVALID ? locate_refusal(t) : status;
    for (int64_t series = 0; t->yields && series < panel->info.series; series++) {
        const hst_fit_order *order = hst_paired_order(&t->pairing, series);
        if (order)
            HST_TRY(hst_yield_judge(call, series, order, t->yields[series]));
    }
    return hst_call_conclude(call);
}

hst_status hst_fit_transform(const hst_fit *fit, const hst_panel *panel,
                             const hst_panel_options *options, const hst_array *out,
                             hst_stream *stream, hst_error *error)
{
    if (!fit || !panel || !out)
        return HST_FAIL_NULL(error, "the fit, the panel or the output");
    transformation t = {0};
    HST_TRY(hst_call_open(&t.call, fit, panel, options, out, stream, error));
    hst_status status = transform(&t, fit);
    hst_fit_plans_return(fit, t.plans);
    free(t.yields);
    hst_alignment_free(&t.alignment);
    hst_pairing_free(&t.pairing);
    return hst_call_close(&t.call, status);
}
