#include "commands/diff/filter.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "commands/diff/faults.h"
#include "support/matrix.h"
#include "support/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    TILE_VALUES = 1 << 21,
    TILE_MAX_SERIES = 1 << 18,
    /* A tile of only some of the series is this many windows long, so that its history is cheap. */
    WINDOWS_IN_TILE = 3,
};

typedef struct tiling {
    int64_t series;
    int64_t times;
    int64_t history; /* 0 if a tile holds its series whole */
} tiling;

typedef struct filter {
    diff_job *job;
    hst_diff *plan;
    hst_diff_filter *streaming; /* of the present series, if they come in several tiles */
    tiling tile;
    hst_buffer *in;
    hst_buffer *out;
    series_yield *yields;
    barren_series barren;
} filter;

/* Tiles follow the file's own order wherever they can, so that it is read and written in turn. */
static tiling choose_tiling(const npy_header *layout, int64_t window)
{
    int64_t count = hst_max(1, npy_series_count(layout));
    int64_t length = npy_length(layout);
    int64_t history = window - 1;
    int64_t times = hst_max(TILE_VALUES - history, window);
    if (layout->fortran_order && count > 1) {
        int64_t with_all_series = TILE_VALUES / count - history;
        times =
            with_all_series >= window ? with_all_series : hst_min(times, WINDOWS_IN_TILE * window);
    }
    if (times + history >= length) {
        times = length;
        history = 0;
    }
    int64_t series = hst_min(hst_min(count, TILE_MAX_SERIES), TILE_VALUES / (history + times));
    return (tiling){hst_max(1, series), times, history};
}

static hst_status run_tile(filter *f, int64_t first_series, int64_t series, int64_t first_time,
                           int64_t times, hst_error *error)
{
    diff_job *job = f->job;
    hst_array in = hst_buffer_matrix(f->in, job->options.dtype, series, times);
    hst_array out = hst_buffer_matrix(f->out, job->options.dtype, series, times);
    HST_TRY(source_read(&job->from, first_series, first_time, &in, error));
    hst_status status = f->streaming ? hst_diff_filter_push(f->streaming, &in, &out, error)
                                     : hst_diff_run(f->plan, &in, &out, NULL, error);
    HST_TRY(place_refusal(job, status, &in, first_series, first_time, error));
    for (int64_t row = 0; row < series; row++)
        yield_count(&f->yields[row], job->options.missing, &in, &out, row);

    int64_t dropped = hst_max(0, job->dropped - first_time);
    if (dropped >= times)
        return HST_OK;
    hst_array wanted = matrix_block(&out, 0, series, dropped, times - dropped);
    return sink_write(&job->to, first_series, first_time + dropped - job->dropped, &wanted, error);
}

static hst_status run_tiles(filter *f, hst_error *error)
{
    int64_t count = f->job->count;
    int64_t length = npy_length(&f->job->from.layout);
    int64_t done = 0;
    progress_start("differencing");
    for (int64_t first = 0; first < count; first += f->tile.series) {
        int64_t series = hst_min(f->tile.series, count - first);
        memset(f->yields, 0, (size_t)series * sizeof *f->yields);
        hst_diff_filter_free(f->streaming);
        if (f->tile.times < length)
            HST_TRY(hst_diff_filter_create(f->plan, series, &f->streaming, error));
        for (int64_t time = 0; time < length; time += f->tile.times) {
            int64_t times = hst_min(f->tile.times, length - time);
            HST_TRY(run_tile(f, first, series, time, times, error));
            done += series * times;
            progress_update((double)done / (double)(count * length));
        }
        for (int64_t row = 0; row < series; row++)
            barren_note(&f->barren, f->job, first + row, f->yields[row]);
    }
    return source_finish(&f->job->from, error);
}

static hst_status allocate(filter *f, hst_error *error)
{
    int64_t bytes = f->tile.series * f->tile.times * (int64_t)hst_dtype_size(f->job->options.dtype);
    HST_TRY(hst_buffer_create_pinned(f->job->on.device, bytes, &f->in, error));
    HST_TRY(hst_buffer_create_pinned(f->job->on.device, bytes, &f->out, error));
    f->yields = hst_zeroed(f->tile.series, sizeof *f->yields, "a tile", error);
    return f->yields ? HST_OK : HST_OUT_OF_MEMORY;
}

/* Gaps lengthen a warm-up, but only in CSV is that known before the writing starts. */
static hst_status drop_warmup(diff_job *job, int64_t window, hst_error *error)
{
    job->dropped = window - 1;
    if (!job->from.is_csv)
        return HST_OK;
    hst_array values = table_series(&job->from.csv);
    return job_warmup_rows(job, &values, &job->dropped, error);
}

static hst_status run(filter *f, hst_error *error)
{
    diff_job *job = f->job;
    const npy_header *layout = &job->from.layout;
    int64_t window = 0;
    HST_TRY(job_window(job, 0, &window, error));
    HST_TRY(check_length(job, 0, npy_length(layout), error));
    if (job->warmup == WARMUP_DROP)
        HST_TRY(drop_warmup(job, window, error));
    HST_TRY(compute_open(&job->on, job->count, npy_length(layout), layout->dtype, error));
    HST_TRY(job_plan(job, 0, &f->plan, error));
    HST_TRY(job_open_sink(job, error));
    f->tile = choose_tiling(layout, window);
    HST_TRY(allocate(f, error));
    HST_TRY(run_tiles(f, error));
    HST_TRY(barren_report(&f->barren, job, job->count, error));
    HST_TRY(sink_commit(&job->to, error));

    char method[80];
    snprintf(method, sizeof method, "window %" PRId64 ", %s", window,
             hst_diff_method_name(f->plan));
    compute_report(&job->on, method, job->count * npy_length(layout), layout->dtype);
    return HST_OK;
}

hst_status filter_run(diff_job *job, hst_error *error)
{
    filter f = {.job = job};
    hst_status status = run(&f, error);
    free(f.yields);
    hst_buffer_free(f.out);
    hst_buffer_free(f.in);
    hst_diff_filter_free(f.streaming);
    hst_diff_free(f.plan);
    return status;
}
