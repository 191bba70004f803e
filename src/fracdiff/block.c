/* On the CPU each series is cut into segments that stay in the cache. A thread turns a segment, and
 * enough values before it, into steps, filters those, and moves the results to their values'
 * places. A GPU filters the steps of many series at once, and the host does the rest. */
#include "fracdiff/block.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/array.h"
#include "fracdiff/cpu/driver.h"
#include "fracdiff/missing.h"
#include "numeric/cpu/workspaces.h"
#include "numeric/rows.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SEGMENT_VALUES = 1 << 14, VALUES_A_TASK = 1 << 16 };

/* Some series of a call, with contiguous rows in host memory. */
typedef struct host_block {
    const hst_diff *diff;
    const hst_recent *recent;
    int64_t first_series;
    hst_array in;
    hst_array out;
    /* On the CPU: */
    int64_t segment_values;
    int64_t segments; /* in a series */
    int64_t segments_a_task;
    int64_t max_steps; /* of a segment, with those before it */
} host_block;

/* One series: its new values, and the steps that came before them. */
typedef struct series_view {
    const hst_diff *diff;
    hst_run values;
    hst_run earlier; /* at most window - 1 */
    double last;     /* the step before the values, or NaN */
} series_view;

/* In row `row - 1` nothing is present between `present` and `end`. */
typedef struct known_gap {
    int64_t row;
    int64_t present;
    int64_t end;
} known_gap;

typedef struct segment_workspace {
    void *steps;
    void *scratch;
    known_gap gap; /* spares each segment of a long gap the search through it */
} segment_workspace;

hst_status hst_diff_check_values(const hst_diff *diff, const hst_array *values,
                                 int64_t first_series, int64_t time, hst_error *error)
{
    bool may_refuse = diff->log || diff->missing == HST_MISSING_ERROR;
    for (int64_t row = 0; may_refuse && row < values->shape[0]; row++) {
        hst_run run = hst_run_of_row(values, row);
        if (run.stride == 1 && !hst_diff_refuses(diff, diff->steps->census(run.values, run.count)))
            continue;
        if (diff->log)
            HST_TRY(hst_run_check_positive(run, "the input", first_series + row, time, error));
        if (diff->missing == HST_MISSING_ERROR)
            HST_TRY(hst_run_check_present(run, "the input", first_series + row, time, error));
    }
    return HST_OK;
}

static char *value_at(const hst_diff *diff, void *values, int64_t index)
{
    return (char *)values + index * (diff->dtype == HST_F32 ? 4 : 8);
}

static series_view view_series(const hst_diff *diff, const hst_recent *recent, int64_t series,
                               hst_run values)
{
    series_view view = {diff, values, {NULL, diff->dtype, 1, 0}, NAN};
    int64_t held = recent ? recent->states[series].held : 0;
    if (held > 0) {
        hst_run all = {hst_recent_at(recent, series, 0), diff->dtype, 1, held};
        view.earlier.count = hst_min(held, diff->window - 1);
        view.earlier.values = hst_recent_at(recent, series, held - view.earlier.count);
        view.last = hst_run_get(all, held - 1);
    }
    return view;
}

static void copy_earlier(const series_view *series, int64_t count, void *steps)
{
    if (count > 0)
        memcpy(steps, value_at(series->diff, series->earlier.values, series->earlier.count - count),
               (size_t)count * hst_dtype_size(series->diff->dtype));
}

/* Where the last `*wanted` steps before `end` begin. If there are fewer, it gives 0, and leaves in
 * `*wanted` how many are lacking. */
static int64_t look_back(const series_view *series, int64_t end, int64_t *wanted)
{
    const hst_diff *diff = series->diff;
    while (*wanted > 0 && end > 0) {
        int64_t count = hst_min(*wanted, end);
        end -= count;
        *wanted -= count;
        if (diff->missing == HST_MISSING_SKIP)
            *wanted +=
                diff->steps->census(value_at(diff, series->values.values, end), count).missing;
    }
    return end;
}

/* The step that a gap at `position` is filled with, or NaN. */
static double step_before(const series_view *series, int64_t row, int64_t position, known_gap *gap)
{
    const hst_diff *diff = series->diff;
    if (diff->missing != HST_MISSING_FFILL)
        return NAN;
    int64_t at = position - 1;
    while (at >= 0 && isnan(hst_run_get(series->values, at)))
        at = gap->row == row + 1 && gap->present < at && at < gap->end ? gap->present : at - 1;
    *gap = (known_gap){row + 1, at, position};
    double last = series->last;
    double unused[2];
    if (at >= 0)
        diff->steps->close_gaps(value_at(diff, series->values.values, at), 1, diff->missing,
                                diff->log, &last, unused);
    return last;
}

static int64_t read_steps(const series_view *series, int64_t from, int64_t to, hst_missing rule,
                          double *last, void *steps)
{
    const hst_diff *diff = series->diff;
    return diff->steps->close_gaps(value_at(diff, series->values.values, from), to - from, rule,
                                   diff->log, last, steps);
}

static int64_t count_steps(const series_view *series)
{
    const hst_diff *diff = series->diff;
    int64_t count = series->values.count;
    if (diff->missing == HST_MISSING_SKIP)
        return count - diff->steps->census(series->values.values, count).missing;
    int64_t first = 0;
    while (diff->missing == HST_MISSING_FFILL && isnan(series->last) && first < count &&
           isnan(hst_run_get(series->values, first)))
        first++;
    return count - first;
}

void hst_diff_remember(const hst_diff *diff, const hst_recent *recent, const hst_array *values)
{
    int64_t count = values->shape[1];
    for (int64_t row = 0; row < recent->series; row++) {
        hst_series_state *state = &recent->states[row];
        series_view series = view_series(diff, recent, row, hst_run_of_row(values, row));
        int64_t steps = count_steps(&series);
        if (steps == 0)
            continue;
        int64_t lacking = diff->window;
        int64_t first = look_back(&series, count, &lacking);
        double last = step_before(&series, row, first, &(known_gap){0});
        if (steps >= diff->window || state->held + steps >= recent->capacity)
            hst_recent_keep(recent, row, hst_max(0, diff->window - steps));
        state->held += read_steps(&series, first, count, diff->missing, &last,
                                  hst_recent_at(recent, row, state->held));
        state->steps += steps;
        state->slot = HST_NO_SLOT;
    }
}

/* False if it holds a value that is refused. */
static bool run_segment(const host_block *block, int64_t row, int64_t segment,
                        segment_workspace *own)
{
    const hst_diff *diff = block->diff;
    const hst_diff_tables *tables = hst_filter_cpu_tables(diff->driver);
    series_view series = view_series(diff, block->recent, block->first_series + row,
                                     hst_run_of_row(&block->in, row));
    int64_t begin = block->in.shape[1] - block->out.shape[1];
    int64_t from = begin + segment * block->segment_values;
    int64_t count = hst_min(block->segment_values, block->in.shape[1] - from);
    const char *values = value_at(diff, series.values.values, from);
    char *out = value_at(diff, hst_rows_address(&block->out, row), from - begin);
    hst_census census = diff->steps->census(values, count);
    if (hst_diff_refuses(diff, census) ||
        (segment == 0 && hst_diff_refuses(diff, diff->steps->census(series.values.values, begin))))
        return false;
    int64_t steps = 0;
    if (census.missing < count || diff->missing != HST_MISSING_SKIP) {
        int64_t lacking = tables->reach;
        int64_t first = look_back(&series, from, &lacking);
        double last = step_before(&series, row, first, &own->gap);
        int64_t lead = hst_min(lacking, series.earlier.count);
        copy_earlier(&series, lead, own->steps);
        lead += read_steps(&series, first, from, diff->missing, &last,
                           value_at(diff, own->steps, lead));
        steps = read_steps(&series, from, from + count,
                           census.missing > 0 ? diff->missing : HST_MISSING_PROPAGATE, &last,
                           value_at(diff, own->steps, lead));
        hst_filter_rows rows =
            hst_diff_rows(diff, hst_array_matrix(own->steps, NULL, diff->dtype, 1, lead + steps),
                          hst_array_matrix(out, NULL, diff->dtype, 1, steps),
                          diff->partial || lead >= diff->window - 1);
        hst_filter_cpu_run(tables, &rows, own->scratch);
    }
    diff->steps->open_gaps(values, count, diff->missing, out, steps, out);
    return true;
}

static void clear_workspace(void *workspace)
{
    segment_workspace *own = workspace;
    free(own->steps);
    free(own->scratch);
}

static hst_status run_segments(const void *context, int64_t task, void *workspace, hst_error *error)
{
    const host_block *block = context;
    const hst_diff_tables *tables = hst_filter_cpu_tables(block->diff->driver);
    segment_workspace *own = workspace;
    if (!own->steps) {
        own->steps = hst_allocate(block->max_steps + 1, hst_dtype_size(block->diff->dtype));
        own->scratch = hst_allocate(hst_filter_cpu_scratch_bytes(tables, block->max_steps), 1);
    }
    if (!own->steps || !own->scratch)
        return HST_FAIL_MEMORY(error, "the steps of a series");
    int64_t end =
        hst_min((task + 1) * block->segments_a_task, block->in.shape[0] * block->segments);
    for (int64_t item = task * block->segments_a_task; item < end; item++)
        if (!run_segment(block, item / block->segments, item % block->segments, own))
            return HST_FAIL(error, HST_INVALID, "the input changed while it was being read");
    return HST_OK;
}

static hst_status run_on_cpu(host_block *block, hst_error *error)
{
    const hst_diff_tables *tables = hst_filter_cpu_tables(block->diff->driver);
    int64_t results = block->out.shape[1];
    int64_t max_available = block->in.shape[1] + (block->recent ? block->recent->capacity : 0);
    block->segment_values =
        hst_min(results, tables->span * hst_max(1, SEGMENT_VALUES / tables->span));
    block->segments = hst_divide_up(results, block->segment_values);
    block->segments_a_task = hst_max(1, VALUES_A_TASK / block->segment_values);
    block->max_steps = hst_min(tables->reach + block->segment_values, max_available);
    int64_t tasks = hst_divide_up(block->in.shape[0] * block->segments, block->segments_a_task);
    int workers = hst_workers_for(tasks, block->max_steps + 2 * tables->fft.size);
    hst_workspaces workspaces = {sizeof(segment_workspace), clear_workspace, NULL};
    hst_status status = hst_workspaces_run(&workspaces, tasks, workers, run_segments, block, error);
    hst_workspaces_free(&workspaces);
    /* Whichever thread met a bad value, the message names the first. */
    if (status == HST_INVALID)
        HST_TRY(hst_diff_check_values(block->diff, &block->in, block->first_series, 0, error));
    return status;
}

/* A row is zeros, the earlier steps up to `lead`, the new ones, and then the last of them again,
 * since a jump there would add to an FFT's rounding. */
static void join_steps(const series_view *series, int64_t lead, hst_run joined)
{
    const hst_diff *diff = series->diff;
    int64_t zeros = lead - series->earlier.count;
    double last = series->last;
    memset(joined.values, 0, (size_t)zeros * hst_dtype_size(diff->dtype));
    copy_earlier(series, series->earlier.count, value_at(diff, joined.values, zeros));
    int64_t steps = read_steps(series, 0, series->values.count, diff->missing, &last,
                               value_at(diff, joined.values, lead));
    for (int64_t at = lead + steps; at < joined.count; at++)
        hst_run_set(joined, at, at > 0 ? hst_run_get(joined, at - 1) : 0);
}

static hst_status create_pinned(const host_block *block, int64_t columns, hst_buffer **buffer,
                                hst_array *rows, hst_error *error)
{
    const hst_diff *diff = block->diff;
    int64_t bytes = block->in.shape[0] * columns * (int64_t)hst_dtype_size(diff->dtype);
    HST_TRY(hst_buffer_create_pinned(diff->device, bytes, buffer, error));
    *rows = hst_buffer_matrix(*buffer, diff->dtype, block->in.shape[0], columns);
    return HST_OK;
}

/* The plan gives partial sums. The warm-up is marked here, as it ends at a different place in each
 * series. */
static hst_status run_on_gpu(const host_block *block, hst_error *error)
{
    const hst_diff *diff = block->diff;
    int64_t count = block->in.shape[1];
    int64_t lead = 0;
    HST_TRY(hst_diff_check_values(diff, &block->in, block->first_series, 0, error));
    for (int64_t row = 0; block->recent && row < block->recent->series; row++)
        lead = hst_max(lead, hst_min(block->recent->states[row].held, diff->window - 1));
    HST_SCOPED(buffer) joined_memory = NULL;
    HST_SCOPED(buffer) results_memory = NULL;
    hst_array joined;
    hst_array results;
    HST_TRY(create_pinned(block, lead + count, &joined_memory, &joined, error));
    HST_TRY(create_pinned(block, count, &results_memory, &results, error));
    for (int64_t row = 0; row < block->in.shape[0]; row++) {
        series_view series = view_series(diff, block->recent, block->first_series + row,
                                         hst_run_of_row(&block->in, row));
        join_steps(&series, lead, hst_run_of_row(&joined, row));
    }
    HST_TRY(hst_diff_convolve(diff, &joined, &results, true, NULL, error));
    for (int64_t row = 0; row < block->in.shape[0]; row++) {
        series_view series = view_series(diff, block->recent, block->first_series + row,
                                         hst_run_of_row(&block->in, row));
        hst_run sums = hst_run_of_row(&results, row);
        int64_t steps = count_steps(&series);
        int64_t warmup = diff->partial ? 0 : diff->window - 1 - series.earlier.count;
        for (int64_t at = 0; at < hst_min(steps, warmup); at++)
            hst_run_set(sums, at, NAN);
        diff->steps->open_gaps(value_at(diff, series.values.values, count - block->out.shape[1]),
                               block->out.shape[1], diff->missing, sums.values, steps,
                               hst_rows_address(&block->out, row));
    }
    return HST_OK;
}

static hst_status run_part(host_block block, hst_error *error)
{
    const hst_array in = block.in;
    const hst_array out = block.out;
    hst_status status = HST_OK;
    if (!hst_rows_contiguous_on_host(&in)) {
        status = hst_rows_create_like(&in, &block.in, error);
        if (status == HST_OK)
            status = hst_array_copy(&block.in, &in, NULL, error);
    }
    if (status == HST_OK && !hst_rows_contiguous_on_host(&out))
        status = hst_rows_create_like(&out, &block.out, error);
    if (status == HST_OK)
        status = block.diff->on_cpu ? run_on_cpu(&block, error) : run_on_gpu(&block, error);
    if (status == HST_OK && !hst_rows_contiguous_on_host(&out))
        status = hst_array_copy(&out, &block.out, NULL, error);
    hst_rows_release(&in, &block.in);
    hst_rows_release(&out, &block.out);
    return status;
}

hst_status hst_diff_block(const hst_diff *diff, const hst_recent *recent, int64_t first_series,
                          const hst_array *from, const hst_array *to, hst_error *error)
{
    bool needs_no_copy =
        diff->on_cpu && hst_rows_contiguous_on_host(from) && hst_rows_contiguous_on_host(to);
    int64_t part = needs_no_copy ? from->shape[0] : hst_rows_a_stage(from);
    for (int64_t done = 0; done < from->shape[0]; done += part)
        HST_TRY(run_part((host_block){diff, recent, first_series + done,
                                      .in = hst_rows_slice(from, done, part),
                                      .out = hst_rows_slice(to, done, part)},
                         error));
    return HST_OK;
}
