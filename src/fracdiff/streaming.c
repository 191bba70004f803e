/* The streaming filter. Each row of its input buffer is one series: `held` steps of history, with
 * zeros before them if the series has had fewer, then the block's values with any gaps closed. The
 * plan gives partial sums, and the warm-up is marked here, because with gaps it ends at a different
 * time in each series. */
#include "fracdiff/streaming.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/array.h"
#include "fracdiff/missing.h"
#include "fracdiff/plan.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct series_state {
    int64_t earlier_steps;
    int64_t steps; /* in this block */
    double earlier_last;
    double last; /* as of the end of this block, which counts only if the push succeeds */
} series_state;

struct hst_diff_filter {
    const hst_diff *plan;
    int64_t series;
    int64_t first_series; /* for messages */
    int64_t time;         /* values that each series has been fed */
    int64_t held;
    series_state *states;
    hst_buffer *in;
    int64_t in_width;
    bool *is_gap;
    int64_t gap_width;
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
    series_state *states = hst_allocate(series, sizeof *states);
    if (!self || !states) {
        free(self);
        free(states);
        return HST_FAIL_MEMORY(error, "a filter");
    }
    for (int64_t row = 0; row < series; row++)
        states[row] = (series_state){.earlier_last = NAN};
    *self = (hst_diff_filter){.plan = diff, .series = series, .states = states};
    *filter = self;
    return HST_OK;
}

void hst_diff_filter_free(hst_diff_filter *filter)
{
    if (!filter)
        return;
    hst_buffer_free(filter->in);
    free(filter->is_gap);
    free(filter->states);
    free(filter);
}

static hst_array columns_of(const hst_diff_filter *self, hst_buffer *buffer, int64_t width,
                            int64_t first, int64_t count)
{
    hst_array part = hst_buffer_matrix(buffer, self->plan->dtype, self->series, width);
    part.offset += first * (int64_t)hst_dtype_size(part.dtype);
    part.shape[1] = count;
    return part;
}

static hst_status create_rows(const hst_diff_filter *self, int64_t width, hst_buffer **buffer,
                              hst_error *error)
{
    int64_t bytes = 0;
    if (!hst_checked_multiply(self->series, width, &bytes) ||
        !hst_checked_multiply(bytes, (int64_t)hst_dtype_size(self->plan->dtype), &bytes))
        return HST_FAIL_MEMORY(error, "a filter's values");
    return hst_buffer_create_pinned(self->plan->device, bytes, buffer, error);
}

static hst_status widen_input(hst_diff_filter *self, int64_t count, hst_error *error)
{
    /* Room for the next block's history too, doubling so that ticks do not each move it. */
    int64_t width = hst_min(2 * self->held + count, self->plan->window - 1) + count;
    hst_buffer *wider = NULL;
    HST_TRY(create_rows(self, width, &wider, error));
    size_t size = hst_dtype_size(self->plan->dtype);
    for (int64_t row = 0; self->held > 0 && row < self->series; row++)
        memcpy((char *)hst_buffer_data(wider) + (size_t)(row * width) * size,
               (char *)hst_buffer_data(self->in) + (size_t)(row * self->in_width) * size,
               (size_t)self->held * size);
    hst_buffer_free(self->in);
    self->in = wider;
    self->in_width = width;
    return HST_OK;
}

static hst_status widen_gaps(hst_diff_filter *self, int64_t count, hst_error *error)
{
    free(self->is_gap);
    self->is_gap = hst_allocate(self->series * count, sizeof *self->is_gap);
    self->gap_width = self->is_gap ? count : 0;
    return self->is_gap ? HST_OK : HST_FAIL_MEMORY(error, "a filter's gaps");
}

static hst_status check_values(const hst_diff_filter *self, const hst_array *block,
                               hst_error *error)
{
    for (int64_t row = 0; row < self->series; row++) {
        hst_run run = hst_run_of_row(block, row);
        int64_t series = self->first_series + row;
        if (self->plan->log)
            HST_TRY(hst_run_check_positive(run, "the input", series, self->time, error));
        if (self->plan->missing == HST_MISSING_ERROR)
            HST_TRY(hst_run_check_present(run, "the input", series, self->time, error));
    }
    return HST_OK;
}

static void prepare_row(hst_diff_filter *self, hst_run values, int64_t row)
{
    series_state *state = &self->states[row];
    if (self->plan->log)
        hst_run_take_log(values);
    state->last = state->earlier_last;
    state->steps = hst_run_close_gaps(values, self->plan->missing, &state->last,
                                      self->is_gap + row * self->gap_width);
}

static void finish_row(const hst_diff_filter *self, hst_run results, int64_t row)
{
    const series_state *state = &self->states[row];
    int64_t warmup = self->plan->partial ? 0 : self->plan->window - 1;
    for (int64_t i = 0; i < hst_min(state->steps, warmup - state->earlier_steps); i++)
        hst_run_set(results, i, NAN);
    hst_run_open_gaps(results, state->steps, self->is_gap + row * self->gap_width);
}

static void keep_history(hst_diff_filter *self, int64_t count)
{
    size_t size = hst_dtype_size(self->plan->dtype);
    int64_t held = hst_min(self->held + count, self->plan->window - 1);
    for (int64_t row = 0; row < self->series; row++) {
        series_state *state = &self->states[row];
        char *values = (char *)hst_buffer_data(self->in) + (size_t)(row * self->in_width) * size;
        int64_t end = self->held + state->steps;
        int64_t kept = hst_min(end, held);
        memmove(values + (size_t)(held - kept) * size, values + (size_t)(end - kept) * size,
                (size_t)kept * size);
        memset(values, 0, (size_t)(held - kept) * size);
        state->earlier_steps += state->steps;
        state->earlier_last = state->last;
    }
    self->held = held;
    self->time += count;
}

static hst_status work_out(const hst_diff_filter *self, const hst_array *results, hst_error *error)
{
    hst_array joined =
        columns_of(self, self->in, self->in_width, 0, self->held + results->shape[1]);
    HST_TRY(hst_diff_convolve(self->plan, &joined, results, true, NULL, error));
    for (int64_t row = 0; row < self->series; row++)
        finish_row(self, hst_run_of_row(results, row), row);
    return HST_OK;
}

/* Gaps are opened on the host, and that needs room for all of the block's results. */
static hst_status give_results(const hst_diff_filter *self, int64_t count, const hst_array *to,
                               hst_error *error)
{
    if (hst_array_on_host(to) && to->shape[1] == count)
        return work_out(self, to, error);
    hst_buffer *room = NULL;
    HST_TRY(create_rows(self, count, &room, error));
    hst_array results = columns_of(self, room, count, 0, count);
    hst_array wanted = columns_of(self, room, count, count - to->shape[1], to->shape[1]);
    hst_status status = work_out(self, &results, error);
    if (status == HST_OK)
        status = hst_array_copy(to, &wanted, NULL, error);
    hst_buffer_free(room);
    return status;
}

static hst_status push(hst_diff_filter *self, const hst_array *from, const hst_array *to,
                       hst_error *error)
{
    int64_t count = from->shape[1];
    if (self->held + count > self->in_width)
        HST_TRY(widen_input(self, count, error));
    if (count > self->gap_width)
        HST_TRY(widen_gaps(self, count, error));
    hst_array block = columns_of(self, self->in, self->in_width, self->held, count);
    HST_TRY(hst_array_copy(&block, from, NULL, error));
    HST_TRY(check_values(self, &block, error));
    for (int64_t row = 0; row < self->series; row++)
        prepare_row(self, hst_run_of_row(&block, row), row);
    if (to->shape[1] > 0)
        HST_TRY(give_results(self, count, to, error));
    keep_history(self, count);
    return HST_OK;
}

hst_status hst_diff_filter_push(hst_diff_filter *filter, const hst_array *in, const hst_array *out,
                                hst_error *error)
{
    if (!filter)
        return HST_FAIL_NULL(error, "the filter");
    const hst_diff *plan = filter->plan;
    hst_array from;
    hst_array to = {0};
    if (out)
        HST_TRY(hst_diff_check_arrays(plan, in, out, &from, &to, error));
    else
        HST_TRY(hst_rows_of_input(in, "the input", plan->device, plan->dtype, &from, error));
    if (from.shape[0] != filter->series)
        return HST_FAIL(error, HST_INVALID,
                        "the input is %" PRId64 " x %" PRId64 ", but the filter has %" PRId64
                        " series, and needs a row for each",
                        from.shape[0], from.shape[1], filter->series);
    int64_t length = 0;
    if (!hst_checked_add(filter->time + plan->window, from.shape[1], &length))
        return HST_FAIL_MEMORY(error, "a filter's values");
    HST_TRY(hst_diff_check_length(plan, length - plan->window, true, error));
    return from.shape[1] > 0 ? push(filter, &from, &to, error) : HST_OK;
}

hst_status hst_diff_as_one_block(hst_diff *diff, const hst_array *from, const hst_array *to,
                                 int64_t first_series, hst_error *error)
{
    hst_diff_filter *filter = NULL;
    HST_TRY(hst_diff_filter_create(diff, from->shape[0], &filter, error));
    filter->first_series = first_series;
    hst_status status = push(filter, from, to, error);
    hst_diff_filter_free(filter);
    return status;
}
