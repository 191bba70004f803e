/* The streaming filter. It keeps each series' latest steps, and gives a tick to cpu/tick_lanes.c
 * and anything else to block.c. */
#include "fracdiff/streaming.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/array.h"
#include "fracdiff/block.h"
#include "fracdiff/cpu/driver.h"
#include "fracdiff/cpu/tick.h"
#include "fracdiff/missing.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Rows grow by doubling from this, so that a long window costs memory only as it fills. */
enum { FIRST_CAPACITY = 512 };
static const int64_t MAX_STEPS = INT64_MAX / 2;

struct hst_diff_filter {
    const hst_diff *plan;
    int64_t time; /* values that each series has been fed */
    hst_recent recent;
    /* Made at the first tick: */
    void *tick_values;
    void *pending;
};

hst_status hst_diff_filter_create(hst_diff *diff, int64_t series, hst_diff_filter **filter,
                                  hst_error *error)
{
    if (!filter)
        return HST_FAIL_NULL(error, "the place for the filter");
    *filter = NULL;
    if (!diff)
        return HST_FAIL_NULL(error, "the plan");
    if (series < 1)
        return HST_FAIL(error, HST_INVALID, "series is %" PRId64 "; it must be 1 or more", series);
    hst_diff_filter *self = malloc(sizeof *self);
    hst_series_state *states = hst_allocate(series, sizeof *states);
    if (!self || !states) {
        free(self);
        free(states);
        return HST_FAIL_MEMORY(error, "a filter");
    }
    for (int64_t row = 0; row < series; row++)
        states[row] = (hst_series_state){.slot = HST_NO_SLOT};
    *self = (hst_diff_filter){
        diff, .recent = {series, states, .value_bytes = (int64_t)hst_dtype_size(diff->dtype)}};
    *filter = self;
    return HST_OK;
}

void hst_diff_filter_free(hst_diff_filter *filter)
{
    if (!filter)
        return;
    free(filter->recent.states);
    free(filter->recent.rows);
    free(filter->tick_values);
    free(filter->pending);
    free(filter);
}

/* Makes room for series of up to `steps` steps, and one row more for scratch. */
static hst_status reserve(hst_diff_filter *self, int64_t steps, hst_error *error)
{
    hst_recent *recent = &self->recent;
    int64_t window = self->plan->window;
    if (hst_min(steps, window) + HST_MAX_PENDING <= recent->capacity)
        return HST_OK;
    hst_recent wider = *recent;
    wider.capacity =
        hst_min(window, hst_max(2 * hst_min(steps, window), FIRST_CAPACITY)) + HST_MAX_PENDING;
    wider.rows = hst_allocate(recent->series + 1, (size_t)(wider.capacity * wider.value_bytes));
    if (!wider.rows)
        return HST_FAIL_MEMORY(error, "a filter's values");
    for (int64_t row = 0; recent->rows && row < recent->series; row++)
        memcpy(hst_recent_at(&wider, row, 0), hst_recent_at(recent, row, 0),
               (size_t)(recent->states[row].held * recent->value_bytes));
    free(recent->rows);
    *recent = wider;
    return HST_OK;
}

static hst_run first_column(const hst_array *rows)
{
    return (hst_run){hst_rows_address(rows, 0), rows->dtype, rows->strides[0], rows->shape[0]};
}

static bool is_tick(const hst_diff_filter *self, const hst_array *from)
{
    return self->plan->on_cpu && from->shape[1] == 1;
}

static hst_status prepare_tick(hst_diff_filter *self, const hst_array *from, hst_error *error)
{
    const hst_diff *plan = self->plan;
    const hst_diff_tables *tables = hst_filter_cpu_tables(plan->driver);
    const hst_recent *recent = &self->recent;
    if (!self->tick_values)
        self->tick_values = hst_allocate(recent->series, (size_t)recent->value_bytes);
    if (!self->pending)
        self->pending =
            hst_allocate(recent->series, (size_t)(recent->value_bytes * HST_PENDING_VECTORS *
                                                  hst_variant_lanes(tables->variant)));
    if (!self->tick_values || !self->pending)
        return HST_FAIL_MEMORY(error, "a filter's sums");
    hst_run values = {self->tick_values, plan->dtype, 1, recent->series};
    hst_run_copy(values, first_column(from));
    if (hst_diff_refuses(plan, plan->steps->census(values.values, values.count)))
        HST_TRY(hst_diff_check_values(plan, from, 0, self->time, error));
    return HST_OK;
}

static void commit_tick(hst_diff_filter *self, const hst_array *to)
{
    const hst_diff *plan = self->plan;
    const hst_diff_tables *tables = hst_filter_cpu_tables(plan->driver);
    const hst_recent *recent = &self->recent;
    hst_run values = {self->tick_values, plan->dtype, 1, recent->series};
    if (plan->log)
        plan->steps->log(values.values, values.count, values.values);
    hst_tick tick = {
        .recent = recent,
        .window = plan->window,
        .warmup = plan->partial ? 0 : plan->window - 1,
        .missing = plan->missing,
        .values = values.values,
        .pending = self->pending,
        .scratch = hst_recent_at(recent, recent->series, 0),
    };
    HST_PICK_VARIANT(hst_diff_tick_function, hst_diff_tick, tables->variant)(tables, &tick);
    if (to->shape[1] > 0)
        hst_run_copy(first_column(to), values);
}

hst_status hst_diff_filter_prepare_push(hst_diff_filter *filter, const hst_array *from,
                                        const hst_array *to, hst_error *error)
{
    HST_TRY(reserve(filter, filter->time + from->shape[1], error));
    if (is_tick(filter, from))
        return prepare_tick(filter, from, error);
    HST_TRY(hst_diff_check_values(filter->plan, from, 0, filter->time, error));
    return to->shape[1] > 0 ? hst_diff_block(filter->plan, &filter->recent, 0, from, to, error)
                            : HST_OK;
}

void hst_diff_filter_commit_push(hst_diff_filter *filter, const hst_array *from,
                                 const hst_array *to)
{
    if (is_tick(filter, from))
        commit_tick(filter, to);
    else
        hst_diff_remember(filter->plan, &filter->recent, from);
    filter->time += from->shape[1];
}

static hst_status push(hst_diff_filter *self, const hst_array *from, const hst_array *to,
                       hst_error *error)
{
    HST_TRY(hst_diff_filter_prepare_push(self, from, to, error));
    hst_diff_filter_commit_push(self, from, to);
    return HST_OK;
}

static hst_status push_copy(hst_diff_filter *self, const hst_array *from, const hst_array *to,
                            hst_error *error)
{
    hst_array values;
    HST_TRY(hst_rows_create_like(from, &values, error));
    hst_status status = hst_array_copy(&values, from, NULL, error);
    if (status == HST_OK)
        status = push(self, &values, to, error);
    hst_rows_release(from, &values);
    return status;
}

hst_status hst_diff_filter_push(hst_diff_filter *filter, const hst_array *in, const hst_array *out,
                                hst_error *error)
{
    if (!filter)
        return HST_FAIL_NULL(error, "the filter");
    const hst_diff *plan = filter->plan;
    hst_array from;
    hst_array to;
    to.shape[1] = 0;
    if (out)
        HST_TRY(hst_diff_check_arrays(plan, in, out, &from, &to, error));
    else
        HST_TRY(hst_rows_of_input(in, "the input", plan->device, plan->dtype, &from, error));
    if (from.shape[0] != filter->recent.series)
        return HST_FAIL(error, HST_INVALID,
                        "the input is %" PRId64 " x %" PRId64 ", but the filter has %" PRId64
                        " series, and needs a row for each",
                        from.shape[0], from.shape[1], filter->recent.series);
    int64_t count = from.shape[1];
    if (count > MAX_STEPS - filter->time)
        return HST_FAIL_MEMORY(error, "a filter's values");
    HST_TRY(hst_diff_check_length(plan, filter->time + count, true, error));
    if (count == 0)
        return HST_OK;
    bool needs_copy =
        !is_tick(filter, &from) && (!hst_rows_contiguous_on_host(&from) ||
                                    (to.shape[1] > 0 && hst_arrays_overlap(&from, &to)));
    return (needs_copy ? push_copy : push)(filter, &from, &to, error);
}

static hst_status check_state(const hst_diff_filter *filter, const hst_array *recent,
                              const int64_t *steps, hst_array *rows, hst_error *error)
{
    if (!filter)
        return HST_FAIL_NULL(error, "the filter");
    if (!steps)
        return HST_FAIL_NULL(error, "the array of steps");
    HST_TRY(hst_rows_of_input(recent, "the recent steps", NULL, filter->plan->dtype, rows, error));
    if (rows->shape[0] != filter->recent.series || rows->shape[1] < filter->plan->window)
        return HST_FAIL(error, HST_INVALID,
                        "the recent steps are %" PRId64 " x %" PRId64
                        ", but the filter has %" PRId64 " series and a window of %" PRId64,
                        rows->shape[0], rows->shape[1], filter->recent.series,
                        filter->plan->window);
    return HST_OK;
}

/* The part of a caller's row that holds a series' latest steps. */
static hst_run latest_of(const hst_array *rows, int64_t row, int64_t count)
{
    hst_run run = hst_run_of_row(rows, row);
    if (count > 0)
        run.values = (char *)run.values +
                     (run.count - count) * run.stride * (int64_t)hst_dtype_size(run.dtype);
    run.count = count;
    return run;
}

hst_status hst_diff_filter_save(const hst_diff_filter *filter, const hst_array *recent,
                                int64_t *steps, hst_error *error)
{
    hst_array rows;
    HST_TRY(check_state(filter, recent, steps, &rows, error));
    HST_TRY(hst_rows_of_output(recent, "the recent steps", NULL, rows.dtype, &rows, error));
    for (int64_t row = 0; row < rows.shape[0]; row++) {
        const hst_series_state *state = &filter->recent.states[row];
        int64_t count = hst_min(state->held, filter->plan->window);
        hst_run all = hst_run_of_row(&rows, row);
        for (int64_t i = 0; i < all.count - count; i++)
            hst_run_set(all, i, 0);
        if (count > 0)
            hst_run_copy(latest_of(&rows, row, count),
                         (hst_run){hst_recent_at(&filter->recent, row, state->held - count),
                                   rows.dtype, 1, count});
        steps[row] = state->steps;
    }
    return HST_OK;
}

static hst_status check_saved_series(const hst_diff *plan, const hst_array *rows, int64_t row,
                                     int64_t steps, hst_error *error)
{
    if (steps < 0 || steps > MAX_STEPS)
        return HST_FAIL(error, HST_INVALID, "series %" PRId64 " has %" PRId64 " steps", row, steps);
    HST_TRY(hst_diff_check_length(plan, steps, true, error));
    hst_run latest = latest_of(rows, row, hst_min(steps, plan->window));
    for (int64_t i = 0; plan->missing != HST_MISSING_PROPAGATE && i < latest.count; i++)
        if (isnan(hst_run_get(latest, i)))
            return HST_FAIL(error, HST_INVALID,
                            "the recent steps of series %" PRId64
                            " hold a NaN, which the plan's rule for missing values never keeps",
                            row);
    return HST_OK;
}

hst_status hst_diff_filter_prepare_restore(hst_diff_filter *filter, const hst_array *recent,
                                           const int64_t *steps, hst_error *error)
{
    hst_array rows;
    HST_TRY(check_state(filter, recent, steps, &rows, error));
    int64_t time = 0;
    for (int64_t row = 0; row < rows.shape[0]; row++) {
        HST_TRY(check_saved_series(filter->plan, &rows, row, steps[row], error));
        time = hst_max(time, steps[row]);
    }
    return reserve(filter, time, error);
}

hst_status hst_diff_filter_restore(hst_diff_filter *filter, const hst_array *recent,
                                   const int64_t *steps, hst_error *error)
{
    hst_array rows;
    HST_TRY(check_state(filter, recent, steps, &rows, error));
    HST_TRY(hst_diff_filter_prepare_restore(filter, recent, steps, error));
    filter->time = 0;
    for (int64_t row = 0; row < rows.shape[0]; row++) {
        int64_t count = hst_min(steps[row], filter->plan->window);
        hst_run_copy((hst_run){hst_recent_at(&filter->recent, row, 0), rows.dtype, 1, count},
                     latest_of(&rows, row, count));
        filter->recent.states[row] = (hst_series_state){steps[row], count, HST_NO_SLOT};
        filter->time = hst_max(filter->time, steps[row]);
    }
    return HST_OK;
}
