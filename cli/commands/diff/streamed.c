#include "commands/diff/diff.h"

#include "base/error.h"
#include "base/size.h"
#include "support/matrix.h"
#include "support/progress.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MAX_TILE_VALUES = 1 << 21,
    /* The CPU reads, filters and writes a tile of this size without leaving its cache. */
    CACHED_TILE_VALUES = 1 << 18,
    WINDOWS_IN_CACHED_TILE = 512,
    TILE_MAX_SERIES = 1 << 18,
    /* A tile of only some of the series is this many windows long, so that its history is cheap. */
    WINDOWS_IN_TILE = 3,
};

typedef struct tiling {
    int64_t series;
    int64_t times;
} tiling;

typedef struct stream {
    diff_command *diff;
    hst_fit_filter *filter;
    tiling tile;
    hst_buffer *in;
    hst_buffer *out;
} stream;

/* Tiles follow the file's own order wherever they can, so that it is read and written in turn. */
static tiling choose_tiling(const npy_header *layout, int64_t window, bool on_cpu)
{
    int64_t count = hst_max(1, npy_series_count(layout));
    int64_t length = npy_length(layout);
    int64_t history = window - 1;
    bool is_transposed = layout->fortran_order && count > 1;
    int64_t values = MAX_TILE_VALUES;
    if (on_cpu && !is_transposed)
        values = hst_min(values, hst_max(CACHED_TILE_VALUES, WINDOWS_IN_CACHED_TILE * window));
    int64_t times = hst_max(values - history, window);
    if (is_transposed) {
        int64_t with_all_series = values / count - history;
        times =
            with_all_series >= window ? with_all_series : hst_min(times, WINDOWS_IN_TILE * window);
    }
    if (times + history >= length) {
        times = length;
        history = 0;
    }
    int64_t series = hst_min(hst_min(count, TILE_MAX_SERIES), values / (history + times));
    return (tiling){hst_max(1, series), times};
}

static hst_status run_tile(const stream *s, int64_t first_series, int64_t series,
                           int64_t first_time, int64_t times, hst_error *error)
{
    diff_command *diff = s->diff;
    hst_array in = hst_buffer_matrix(s->in, diff->from.layout.dtype, series, times);
    hst_array out = hst_buffer_matrix(s->out, in.dtype, series, times);
    HST_TRY(source_read(&diff->from, first_series, first_time, &in, error));
    HST_TRY(hst_fit_filter_push(s->filter, &in, &out, error));
    int64_t dropped = hst_max(0, diff->dropped - first_time);
    if (dropped >= times)
        return HST_OK;
    hst_array wanted = matrix_block(&out, 0, series, dropped, times - dropped);
    return sink_write(&diff->to, first_series, first_time + dropped - diff->dropped, &wanted,
                      error);
}

static hst_status run_tiles(const stream *s, hst_error *error)
{
    int64_t count = s->diff->count;
    int64_t length = npy_length(&s->diff->from.layout);
    int64_t done = 0;
    progress_start("differencing");
    for (int64_t first = 0; first < count; first += s->tile.series) {
        int64_t series = hst_min(s->tile.series, count - first);
        HST_TRY(hst_fit_filter_next(s->filter, series, error));
        for (int64_t time = 0; time < length; time += s->tile.times) {
            int64_t times = hst_min(s->tile.times, length - time);
            HST_TRY(run_tile(s, first, series, time, times, error));
            done += series * times;
            progress_update((double)done / (double)(count * length));
        }
    }
    HST_TRY(source_finish(&s->diff->from, error));
    return hst_fit_filter_next(s->filter, 0, error);
}

static hst_status run(stream *s, int64_t window, hst_error *error)
{
    diff_command *diff = s->diff;
    const npy_header *layout = &diff->from.layout;
    HST_TRY(diff_open_device(diff, error));
    diff->options.device = diff->on.device;
    diff->dropped = diff->options.drops_warmup ? window - 1 : 0;
    HST_TRY(hst_fit_filter_create(diff->fit, &diff->options, layout->dtype, 0, npy_length(layout),
                                  &s->filter, error));
    HST_TRY(diff_open_sink(diff, error));
    s->tile = choose_tiling(layout, window, !hst_device_native(diff->on.device));
    int64_t bytes = s->tile.series * s->tile.times * (int64_t)hst_dtype_size(layout->dtype);
    HST_TRY(hst_buffer_create_pinned(diff->on.device, bytes, &s->in, error));
    HST_TRY(hst_buffer_create_pinned(diff->on.device, bytes, &s->out, error));
    HST_TRY(run_tiles(s, error));
    return sink_commit(&diff->to, error);
}

hst_status diff_streamed(diff_command *diff, hst_error *error)
{
    const npy_header *layout = &diff->from.layout;
    const hst_fit_order *order = hst_fit_describe(diff->fit)->orders;
    const hst_diff_options expanding = {sizeof expanding, .expanding = true,
                                        .length = npy_length(layout)};
    int64_t window = order->span;
    if (order->expanding)
        HST_TRY(hst_diff_window(&expanding, &window, error));
    stream s = {.diff = diff};
    hst_status status = run(&s, window, error);
    hst_buffer_free(s.out);
    hst_buffer_free(s.in);
    hst_fit_filter_free(s.filter);
    HST_TRY(diff_tell(diff, status, error));
    char method[40];
    snprintf(method, sizeof method, "window %" PRId64, window);
    compute_report(&diff->on, method, diff->count * npy_length(layout), layout->dtype);
    return HST_OK;
}
