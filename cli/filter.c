/* Each row of the input buffer is one series: its last window - 1 values from earlier tiles, which
 * are zeros at first, then the tile's values with any gaps closed. The plan gives partial sums, and
 * the warm-up is marked here, because with gaps it ends at a different row in each series. */
#include "filter.h"

#include "allocate.h"
#include "formats/number.h"
#include "matrix.h"
#include "progress.h"
#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    TILE_VALUES = 1 << 21,
    TILE_MOST_SERIES = 1 << 18,
    /* A tile of only some of the series is this many windows long, so that its history is cheap. */
    WINDOWS_IN_TILE = 3,
};

typedef struct tiling {
    int64_t series;
    int64_t times;
    int64_t history; /* 0 if a tile holds its series whole */
} tiling;

typedef struct series_state {
    int64_t seen; /* values that went through the filter in earlier tiles */
    int64_t kept; /* and in this one */
    double last;
    bool has_result;
} series_state;

typedef struct filter {
    filter_job job;
    tiling tile;
    hst_buffer *in;
    hst_buffer *out;
    bool *was_missing;
    series_state *states;
} filter;

/* Tiles follow the file's own order wherever they can, so that it is read and written in turn. */
static tiling choose_tiling(const npy_header *layout, int64_t window)
{
    int64_t count = greater(1, npy_series_count(layout));
    int64_t length = npy_length(layout);
    int64_t history = window - 1;
    int64_t times = greater(TILE_VALUES - history, window);
    if (layout->fortran_order && count > 1) {
        int64_t with_all_series = TILE_VALUES / count - history;
        times =
            with_all_series >= window ? with_all_series : lesser(times, WINDOWS_IN_TILE * window);
    }
    if (times + history >= length) {
        times = length;
        history = 0;
    }
    int64_t series = lesser(lesser(count, TILE_MOST_SERIES), TILE_VALUES / (history + times));
    return (tiling){greater(1, series), times, history};
}

static run_of_values row_of(const hst_array *tile, int64_t row)
{
    return (run_of_values){matrix_at(tile, row, 0), tile->dtype, tile->shape[1]};
}

static hst_status prepare_row(filter *f, const hst_array *tile, int64_t row, int64_t first_series,
                              int64_t first_time, hst_error *error)
{
    const source *from = f->job.from;
    run_of_values run = row_of(tile, row);
    series_state *state = &f->states[row];
    char place[SOURCE_TEXT_SIZE];
    int64_t fault = f->job.log ? values_take_log(run) : -1;
    if (fault >= 0) {
        char value[NUMBER_SIZE];
        number_format(value_get(run.values, run.dtype, fault), run.dtype, value);
        return FAIL(error, HST_INVALID, "%s, %s: cannot take the log of %s", from->in.name,
                    source_place(from, first_series + row, first_time + fault, place), value);
    }
    fault = f->job.missing == MISSING_ERROR ? values_find_missing(run) : -1;
    if (fault >= 0)
        return FAIL(error, HST_INVALID, "%s, %s: the value is missing, and --missing is error",
                    from->in.name,
                    source_place(from, first_series + row, first_time + fault, place));
    if (f->job.missing == MISSING_FFILL)
        values_fill_forward(run, &state->last);
    /* Filling forward leaves a gap before the first value. */
    bool skips = f->job.missing == MISSING_SKIP || f->job.missing == MISSING_FFILL;
    state->kept = skips ? values_close_gaps(run, f->was_missing + row * f->tile.times) : run.count;
    return HST_OK;
}

static void finish_row(filter *f, const hst_array *in, const hst_array *out, int64_t row)
{
    run_of_values results = row_of(out, row);
    series_state *state = &f->states[row];
    for (int64_t i = 0; i < lesser(state->kept, f->job.warmup - state->seen); i++)
        value_set(results.values, results.dtype, i, NAN);
    for (int64_t i = 0; i < state->kept && !state->has_result; i++)
        state->has_result = !isnan(value_get(results.values, results.dtype, i));
    values_open_gaps(results, state->kept, f->was_missing + row * f->tile.times);
    state->seen += state->kept;
    memmove(matrix_at(in, row, 0), matrix_at(in, row, state->kept),
            (size_t)f->tile.history * hst_dtype_size(in->dtype));
}

static hst_status run_tile(filter *f, int64_t first_series, int64_t series, int64_t first_time,
                           int64_t times, hst_error *error)
{
    hst_dtype dtype = f->job.from->layout.dtype;
    int64_t history = f->tile.history;
    hst_array rows = hst_buffer_matrix(f->in, dtype, series, history + f->tile.times);
    hst_array fresh = matrix_block(&rows, 0, series, history, times);
    TRY(source_read(f->job.from, first_series, first_time, &fresh, error));
    for (int64_t row = 0; row < series; row++)
        TRY(prepare_row(f, &fresh, row, first_series, first_time, error));

    hst_array in = first_time == 0 ? fresh : matrix_block(&rows, 0, series, 0, history + times);
    hst_array out = hst_buffer_matrix(f->out, dtype, series, times);
    TRY(hst_diff_run(f->job.plan, &in, &out, NULL, error));
    for (int64_t row = 0; row < series; row++)
        finish_row(f, &rows, &out, row);

    int64_t dropped = greater(0, f->job.dropped - first_time);
    if (dropped >= times)
        return HST_OK;
    hst_array wanted = matrix_block(&out, 0, series, dropped, times - dropped);
    return sink_write(f->job.to, first_series, first_time + dropped - f->job.dropped, &wanted,
                      error);
}

static void start_series(filter *f, int64_t series)
{
    hst_array rows = hst_buffer_matrix(f->in, f->job.from->layout.dtype, series,
                                       f->tile.history + f->tile.times);
    for (int64_t row = 0; row < series; row++) {
        f->states[row] = (series_state){.last = NAN};
        memset(matrix_at(&rows, row, 0), 0, (size_t)f->tile.history * hst_dtype_size(rows.dtype));
    }
}

static void note_barren(const filter *f, int64_t first_series, int64_t series,
                        barren_series *barren)
{
    for (int64_t row = 0; row < series; row++) {
        if (f->states[row].has_result)
            continue;
        if (barren->count < BARREN_LISTED)
            barren->first[barren->count] = first_series + row;
        barren->count++;
        barren->most_values = greater(barren->most_values, f->states[row].seen);
    }
}

static hst_status run_tiles(filter *f, barren_series *barren, hst_error *error)
{
    int64_t count = npy_series_count(&f->job.from->layout);
    int64_t length = npy_length(&f->job.from->layout);
    int64_t done = 0;
    progress_start("differencing");
    for (int64_t first = 0; first < count; first += f->tile.series) {
        int64_t series = lesser(f->tile.series, count - first);
        start_series(f, series);
        for (int64_t time = 0; time < length; time += f->tile.times) {
            int64_t times = lesser(f->tile.times, length - time);
            TRY(run_tile(f, first, series, time, times, error));
            done += series * times;
            progress_update((double)done / (double)(count * length));
        }
        note_barren(f, first, series, barren);
    }
    return source_finish(f->job.from, error);
}

static hst_status allocate(filter *f, hst_error *error)
{
    int64_t size = (int64_t)hst_dtype_size(f->job.from->layout.dtype);
    int64_t values = f->tile.series * f->tile.times;
    int64_t history = f->tile.series * f->tile.history;
    TRY(hst_buffer_create_pinned(f->job.device, (history + values) * size, &f->in, error));
    TRY(hst_buffer_create_pinned(f->job.device, values * size, &f->out, error));
    f->was_missing = memory_new(values, sizeof *f->was_missing, "a tile", error);
    f->states = memory_new(f->tile.series, sizeof *f->states, "a tile", error);
    return f->was_missing && f->states ? HST_OK : HST_OUT_OF_MEMORY;
}

hst_status filter_run(const filter_job *job, barren_series *barren, hst_error *error)
{
    *barren = (barren_series){0};
    filter f = {.job = *job, .tile = choose_tiling(&job->from->layout, job->window)};
    hst_status status = allocate(&f, error);
    if (status == HST_OK)
        status = run_tiles(&f, barren, error);
    free(f.states);
    free(f.was_missing);
    hst_buffer_free(f.out);
    hst_buffer_free(f.in);
    return status;
}
