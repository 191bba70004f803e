/* The live filter. Series that share an order share one streaming filter, and are kept next to each
 * other in a block that each push gathers and scatters. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/array.h"
#include "features/periods.h"
#include "features/yield.h"
#include "fracdiff/streaming.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct group {
    int64_t first; /* among the members */
    int64_t count;
    void *plan;
    hst_diff_filter *filter;
} group;

struct hst_fit_filter {
    const hst_fit *fit;
    hst_call call;
    hst_dtype dtype;
    int64_t length;
    hst_fit_plans *plans;
    group *groups; /* one for each of the fit's plans */

    int64_t first_series; /* of the table, for messages */
    int64_t series;
    int64_t steps;
    int64_t *members; /* the series that have an order, group after group */
    int64_t member_count;
    hst_yield *yields;
    int64_t waiting; /* series that have had no result */
    void *block;
    int64_t block_capacity;
};

static int64_t plan_of(const hst_fit_filter *self, int64_t series)
{
    const hst_fit *fit = self->fit;
    return fit->plan_ids[(fit->contents.series ? series + 1 : 1) * fit->periods - 1];
}

static hst_status start_series(hst_fit_filter *self, int64_t series, hst_error *error)
{
    int64_t plans = self->fit->plan_count;
    free(self->members);
    free(self->yields);
    self->first_series += self->series;
    self->series = self->steps = self->member_count = 0;
    self->members = hst_zeroed(series, sizeof *self->members, "a filter", error);
    self->yields = hst_zeroed(series, sizeof *self->yields, "a filter", error);
    if (!self->members || !self->yields)
        return HST_OUT_OF_MEMORY;
    for (int64_t id = 0; id < plans; id++) {
        hst_diff_filter_free(self->groups[id].filter);
        self->groups[id] = (group){.plan = self->groups[id].plan};
    }
    for (int64_t i = 0; i < series; i++)
        if (plan_of(self, i) >= 0)
            self->groups[plan_of(self, i)].count++;
    for (group *own = self->groups; own < self->groups + plans; own++) {
        own->first = self->member_count += own->count;
        if (own->count > 0 && !own->plan)
            HST_TRY(hst_fit_plan_acquire(self->plans, own - self->groups, &own->plan, error));
        if (own->count > 0)
            HST_TRY(hst_diff_filter_create(own->plan, own->count, &own->filter, error));
    }
    for (int64_t i = series - 1; i >= 0; i--)
        if (plan_of(self, i) >= 0)
            self->members[--self->groups[plan_of(self, i)].first] = i;
    self->series = series;
    self->waiting = self->member_count;
    return HST_OK;
}

static hst_status start(hst_fit_filter *self, const hst_panel_options *options, int64_t series,
                        hst_error *error)
{
    const hst_fit *fit = self->fit;
    HST_TRY(hst_call_open(&self->call, fit, NULL, options, NULL, NULL, error));
    if (series < 0 || self->length < 0 || (fit->contents.series && series != fit->contents.series))
        return HST_FAIL(error, HST_INVALID,
                        "the fit has %" PRId64 " series, but there are %" PRId64 " here",
                        fit->contents.series, series);
    for (int64_t id = 0; id < fit->plan_count; id++) {
        int64_t needed = hst_steps_needed(&self->call.options, fit->planned[id]);
        if (fit->planned[id]->expanding && self->length == 0)
            return HST_FAIL(error, HST_INVALID,
                            "a filter without an end needs a fixed window, not an expanding one");
        if (self->length > 0 && self->length < needed)
            return hst_refuse_short(&self->call, needed, self->length);
    }
    const hst_diff_options shared =
        hst_fit_diff_options(&self->call.options, self->dtype, self->length);
    HST_TRY(
        hst_fit_plans_borrow(fit, self->call.options.device, &shared, false, &self->plans, error));
    self->groups = hst_zeroed(fit->plan_count, sizeof *self->groups, "a filter", error);
    return self->groups ? start_series(self, series, error) : HST_OUT_OF_MEMORY;
}

hst_status hst_fit_filter_create(const hst_fit *fit, const hst_panel_options *options,
                                 hst_dtype dtype, int64_t series, int64_t length,
                                 hst_fit_filter **filter, hst_error *error)
{
    if (!fit || !filter)
        return HST_FAIL_NULL(error, "the fit or the place for the filter");
    if (!(*filter = hst_zeroed(1, sizeof **filter, "a filter", error)))
        return HST_OUT_OF_MEMORY;
    **filter = (hst_fit_filter){fit, .dtype = dtype, .length = length};
    hst_status status = start(*filter, options, series, error);
    if (status != HST_OK) {
        hst_fit_filter_free(*filter);
        *filter = NULL;
    }
    return status;
}

void hst_fit_filter_free(hst_fit_filter *filter)
{
    if (!filter)
        return;
    for (int64_t id = 0; filter->groups && id < filter->fit->plan_count; id++) {
        hst_diff_filter_free(filter->groups[id].filter);
        hst_fit_plan_release(filter->plans, filter->groups[id].plan);
    }
    hst_fit_plans_return(filter->fit, filter->plans);
    free(filter->block);
    free(filter->yields);
    free(filter->members);
    free(filter->groups);
    free(filter);
}

static hst_status check_matrix(const hst_fit_filter *self, const hst_array *given, const char *role,
                               hst_array *matrix, hst_error *error)
{
    HST_TRY(hst_rows_of_input(given, role, NULL, self->dtype, matrix, error));
    if (matrix->shape[0] != self->series)
        return HST_FAIL(error, HST_INVALID,
                        "%s has %" PRId64 " series, but the filter has %" PRId64, role,
                        matrix->shape[0], self->series);
    return HST_OK;
}

static hst_status check_values(const hst_fit_filter *self, const hst_array *in, hst_error *error)
{
    const hst_panel_options *options = &self->call.options;
    const hst_reporter to = {options->report, .error = error};
    hst_run all = hst_run_of_row(in, 0);
    for (int64_t i = 0; i < self->series; i++) {
        for (int64_t step = 0; step < all.count; step++) {
            double value = hst_run_get((hst_run){all.values, all.dtype, 1, 1},
                                       i * in->strides[0] + step * all.stride);
            if (!(value > 0) && plan_of(self, i) >= 0)
                HST_TRY(hst_check_value(options, &to, self->first_series + i, self->steps + step,
                                        value));
        }
    }
    return HST_OK;
}

/* Another block of the same shape has room after it. */
static hst_status make_block(hst_fit_filter *self, int64_t columns, hst_array *block,
                             hst_error *error)
{
    int64_t count = 0;
    void *grown = hst_checked_multiply(2 * self->member_count, columns, &count)
                      ? hst_grow(self->block, &self->block_capacity, count,
                                 hst_dtype_size(self->dtype), "a filter", error)
                      : NULL;
    if (!grown)
        return HST_FAIL_MEMORY(error, "a filter's values");
    *block = hst_array_matrix(self->block = grown, NULL, self->dtype, self->member_count, columns);
    return HST_OK;
}

static void move_members(const hst_fit_filter *self, const hst_array *block,
                         const hst_array *series, bool gathers)
{
    hst_run packed = {hst_rows_address(block, 0), self->dtype, 1, 1};
    hst_run spread = {hst_rows_address(series, 0), self->dtype, 1, 1};
    for (int64_t i = 0, at = 0; i < self->member_count; i++) {
        for (int64_t step = 0; step < block->shape[1]; step++, at++) {
            int64_t place = self->members[i] * series->strides[0] + step * series->strides[1];
            if (gathers)
                hst_run_set(packed, at, hst_run_get(spread, place));
            else
                hst_run_set(spread, place, hst_run_get(packed, at));
        }
    }
}

/* No group moves on until all are sure to. */
static hst_status push_groups(hst_fit_filter *self, const hst_array *in, const hst_array *out,
                              hst_error *error)
{
    hst_array block;
    HST_TRY(check_values(self, in, error));
    HST_TRY(make_block(self, in->shape[1], &block, error));
    move_members(self, &block, in, true);
    hst_array results = block;
    results.offset += hst_array_count(&block) * (int64_t)hst_dtype_size(self->dtype);
    results.shape[1] = out ? block.shape[1] : 0;
    for (int commits = 0; commits <= 1; commits++) {
        for (group *own = self->groups; own < self->groups + self->fit->plan_count; own++) {
            if (own->count == 0)
                continue;
            hst_array from = hst_rows_slice(&block, own->first, own->count);
            hst_array to = hst_rows_slice(&results, own->first, own->count);
            if (commits)
                hst_diff_filter_commit_push(own->filter, &from, &to);
            else
                HST_TRY(hst_diff_filter_prepare_push(own->filter, &from, &to, error));
        }
    }
    if (out && self->member_count < self->series)
        hst_fill_with_nan(out);
    if (out)
        move_members(self, &results, out, false);
    return HST_OK;
}

/* Series that come complete need no history, and so no copy. */
static hst_status push_one_group(const hst_fit_filter *self, const hst_array *in,
                                 const hst_array *out, hst_error *error)
{
    hst_status status = out && in->shape[1] == self->length
                            ? hst_diff_run(self->groups->plan, in, out, NULL, error)
                            : hst_diff_filter_push(self->groups->filter, in, out, error);
    if (status == HST_INVALID)
        HST_TRY(check_values(self, in, error));
    return status;
}

hst_status hst_fit_filter_push(hst_fit_filter *filter, const hst_array *in, const hst_array *out,
                               hst_error *error)
{
    if (!filter)
        return HST_FAIL_NULL(error, "the filter");
    hst_array from;
    hst_array to = {0};
    HST_TRY(check_matrix(filter, in, "the input", &from, error));
    if (out)
        HST_TRY(check_matrix(filter, out, "the output", &to, error));
    int64_t steps = from.shape[1];
    if (out &&
        (to.shape[1] != steps || hst_array_overlaps_itself(&to) || hst_arrays_overlap(&from, &to)))
        return HST_FAIL(error, HST_INVALID,
                        "the output must have the input's shape, and not overlap it");
    if (filter->length > 0 && steps > filter->length - filter->steps)
        return HST_FAIL(error, HST_INVALID, "the filter is for %" PRId64 " steps", filter->length);
    if (steps == 0 || filter->series == 0)
        return HST_OK;
    bool is_one_group = filter->fit->plan_count == 1 && filter->member_count == filter->series;
    HST_TRY((is_one_group ? push_one_group(filter, &from, out ? &to : NULL, error)
                          : push_groups(filter, &from, out ? &to : NULL, error)));
    filter->steps += steps;
    for (int64_t i = 0;
         out && filter->length > 0 && filter->waiting > 0 && i < filter->member_count; i++) {
        int64_t series = filter->members[i];
        hst_yield *yield = &filter->yields[series];
        if (yield->has_result)
            continue;
        hst_yield_count(yield, filter->call.options.missing, hst_run_of_row(&from, series),
                        hst_run_of_row(&to, series));
        filter->waiting -= yield->has_result;
    }
    return HST_OK;
}

static hst_status push_paired(hst_fit_filter *self, const hst_call *call,
                              const hst_pairing *pairing, void *scratch, bool has_out)
{
    const hst_panel *panel = call->panel;
    const hst_placement as_they_are = {0};
    hst_array in = hst_block_matrix(call, scratch, 0, self->series, panel->info.steps);
    hst_array out = hst_block_matrix(call, scratch, 1, self->series, panel->info.steps);
    for (int64_t series = 0; series < panel->info.series; series++) {
        hst_array row = hst_rows_slice(&in, pairing->in_fit ? pairing->in_fit[series] : series, 1);
        if (!hst_paired_order(pairing, series))
            continue;
        HST_TRY(hst_call_check_series(call, series, panel->info.steps, false));
        hst_panel_read(panel, &call->values, series, &as_they_are, &row);
    }
    HST_TRY(hst_fit_filter_push(self, &in, has_out ? &out : NULL, call->to.error));
    if (has_out)
        hst_fill_with_nan(&call->out);
    for (int64_t series = 0; has_out && series < panel->info.series; series++) {
        hst_array row = hst_rows_slice(&out, pairing->in_fit ? pairing->in_fit[series] : series, 1);
        if (hst_paired_order(pairing, series))
            hst_panel_write(panel, &call->out, series, &as_they_are, &row);
    }
    return HST_OK;
}

hst_status hst_fit_filter_push_panel(hst_fit_filter *filter, const hst_panel *panel,
                                     const hst_array *out, hst_error *error)
{
    if (!filter || !panel)
        return HST_FAIL_NULL(error, "the filter or the panel");
    if (!filter->fit->contents.series && panel->info.series != filter->series)
        return HST_FAIL(error, HST_INVALID,
                        "the panel has %" PRId64 " series, but the filter has %" PRId64,
                        panel->info.series, filter->series);
    hst_call call;
    hst_pairing pairing = {0};
    hst_panel_options options = filter->call.options;
    options.size = sizeof options;
    options.has_missing = true;
    HST_TRY(hst_call_open(&call, filter->fit, panel, &options, out, NULL, error));
    void *scratch = NULL;
    call.needs_names = true;
    hst_status status = hst_call_fetch(&call);
    if (status == HST_OK)
        status = hst_periods_check_latest(&call, filter->fit);
    if (status == HST_OK)
        status = hst_pair_with_fit(&call, filter->fit, &pairing);
    if (status == HST_OK)
        scratch =
            hst_zeroed(filter->series, 2 * sizeof(double) * (size_t)hst_max(1, panel->info.steps),
                       "a filter's values", error);
    if (status == HST_OK)
        status = scratch ? push_paired(filter, &call, &pairing, scratch, out) : HST_OUT_OF_MEMORY;
    free(scratch);
    hst_pairing_free(&pairing);
    return hst_call_close(&call, status);
}

hst_status hst_fit_filter_next(hst_fit_filter *filter, int64_t series, hst_error *error)
{
    if (!filter || filter->length == 0 || series < 0 ||
        (series > 0 && filter->fit->contents.series))
        return HST_FAIL(error, HST_INVALID,
                        "only a filter with a length, and one order for all, takes more series");
    filter->call.to.error = error;
    for (int64_t i = 0; i < filter->series; i++)
        if (plan_of(filter, i) >= 0)
            HST_TRY(hst_yield_judge(&filter->call, filter->first_series + i,
                                    filter->fit->planned[plan_of(filter, i)], filter->yields[i]));
    HST_TRY(start_series(filter, series, error));
    return series > 0 ? HST_OK : hst_call_conclude(&filter->call);
}

/* Saves into `recent` and `steps`, or restores from them. */
static hst_status move_state(hst_fit_filter *self, const hst_array *given, int64_t *steps,
                             bool restores, hst_error *error)
{
    if (!self || !steps)
        return HST_FAIL_NULL(error, "the filter or the array of steps");
    hst_array recent;
    hst_array block;
    HST_TRY(check_matrix(self, given, "the state", &recent, error));
    HST_TRY(make_block(self, recent.shape[1], &block, error));
    int64_t *counts = hst_zeroed(self->member_count, sizeof *counts, "a filter", error);
    if (!counts)
        return HST_OUT_OF_MEMORY;
    hst_status status = HST_OK;
    const group *end = self->groups + self->fit->plan_count;
    if (restores)
        move_members(self, &block, &recent, true);
    for (int64_t i = 0; restores && i < self->member_count; i++)
        counts[i] = steps[self->members[i]];
    for (const group *own = self->groups; restores && status == HST_OK && own < end; own++) {
        hst_array rows = hst_rows_slice(&block, own->first, own->count);
        if (own->count > 0)
            status =
                hst_diff_filter_prepare_restore(own->filter, &rows, counts + own->first, error);
    }
    for (const group *own = self->groups; status == HST_OK && own < end; own++) {
        hst_array rows = hst_rows_slice(&block, own->first, own->count);
        if (own->count > 0)
            status = restores
                         ? hst_diff_filter_restore(own->filter, &rows, counts + own->first, error)
                         : hst_diff_filter_save(own->filter, &rows, counts + own->first, error);
    }
    for (int64_t i = 0; !restores && i < self->member_count; i++)
        steps[self->members[i]] = counts[i];
    if (status == HST_OK && !restores)
        move_members(self, &block, &recent, false);
    free(counts);
    return status;
}

hst_status hst_fit_filter_save(hst_fit_filter *filter, const hst_array *recent, int64_t *steps,
                               hst_error *error)
{
    return move_state(filter, recent, steps, false, error);
}

hst_status hst_fit_filter_restore(hst_fit_filter *filter, const hst_array *recent,
                                  const int64_t *steps, hst_error *error)
{
    return move_state(filter, recent, (int64_t *)steps, true, error);
}
