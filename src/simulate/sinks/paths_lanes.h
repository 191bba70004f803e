/* The CPU's sink for paths: it transposes a tile's values into the output's rows. */
#ifndef HST_SIMULATE_SINKS_PATHS_LANES_H
#define HST_SIMULATE_SINKS_PATHS_LANES_H

#include "numeric/cpu/transpose.h"
#include "simulate/stepped/tile.h"

enum { CACHE_LINE = 64 };

INLINE void load_square(const lanes *values, int64_t stride, lanes square[LANES])
{
    UNROLL
    for (int i = 0; i < LANES; i++)
        square[i] = values[i * stride];
    transpose(square);
}

/* Prefetches a row's tile: store misses are served one at a time, but prefetches overlap. */
INLINE void fetch_tile(const real *out)
{
    UNROLL
    for (size_t column = 0; column < HST_TILE_STEPS; column += CACHE_LINE / sizeof(real))
        __builtin_prefetch(out + column, 1, 3);
    __builtin_prefetch(out + HST_TILE_STEPS - 1, 1, 3);
}

/* Rows a power of two apart compete for the cache, so each is written in one go. */
static inline void write_full_tile(const lanes *values, int64_t stride, const group_rows *rows,
                                   int64_t at)
{
    enum { SQUARES = HST_TILE_STEPS / LANES, AHEAD = LANES / 2 };
    if (rows->count == 1) {
        for (int64_t step = 0; step < HST_TILE_STEPS; step++)
            rows->out[0][at + step] = values[step * stride][0];
        return;
    }
    for (int lane = 0; lane < AHEAD; lane++)
        fetch_tile(rows->out[lane] + at);
    lanes squares[SQUARES][LANES];
    for (int64_t i = 0; i < SQUARES; i++)
        load_square(values + i * LANES * stride, stride, squares[i]);
    for (int lane = 0; lane < rows->count; lane++) {
        if (lane + AHEAD < LANES)
            fetch_tile(rows->out[lane + AHEAD] + at);
        real *out = rows->out[lane] + at;
        UNROLL
        for (int64_t i = 0; i < SQUARES; i++)
            store_lanes(out + i * LANES, squares[i][lane]);
    }
}

/* Writes a tile's values to their columns, where they have any. */
static inline void write_values(const hst_step_work *work, const step_group *group,
                                const group_rows *rows, const int *columns, int count)
{
    int64_t stride = work->shape.outputs;
    for (int output = 0; output < stride; output++) {
        if (work->indices.places[output] < 0)
            continue;
        int64_t at = work->indices.places[output] * work->launch.component_stride;
        const lanes *values = group->out + output;
        if (count == HST_TILE_STEPS && columns[0] >= 0 &&
            columns[count - 1] == columns[0] + count - 1) {
            write_full_tile(values, stride, rows, at + columns[0]);
            continue;
        }
        for (int step = 0; step < count; step++) {
            if (columns[step] < 0)
                continue;
            if (rows->count < LANES || step + LANES > count ||
                columns[step + LANES - 1] != columns[step] + LANES - 1) {
                for (int lane = 0; lane < rows->count; lane++)
                    rows->out[lane][at + columns[step]] = values[step * stride][lane];
                continue;
            }
            lanes square[LANES];
            load_square(values + step * stride, stride, square);
            UNROLL
            for (int lane = 0; lane < LANES; lane++)
                store_lanes(rows->out[lane] + at + columns[step], square[lane]);
            step += LANES - 1;
        }
    }
}

/* Writes a group whose lanes are the runs of one `row`, from `taken` steps. */
static inline void write_runs(const hst_step_work *work, const step_group *group, real *row,
                              int taken, group_rows *runs)
{
    const hst_step_launch *launch = &work->launch;
    const int *marks = work->indices.marks;
    int steps = runs->count * HST_TILE_STEPS;
    int first = columns_until(launch, marks, taken);
    int end = columns_until(launch, marks, taken + steps);
    for (int64_t lane = 0; end - first == steps && lane < LANES; lane++)
        runs->out[lane] = row + first + (lane < runs->count ? lane * HST_TILE_STEPS : 0);
    int64_t stride = work->shape.outputs;
    for (int output = 0; output < stride; output++) {
        if (work->indices.places[output] < 0)
            continue;
        int64_t at = work->indices.places[output] * launch->component_stride;
        const lanes *values = group->out + output;
        if (end - first == steps) {
            write_full_tile(values, stride, runs, at);
            continue;
        }
        for (int column = first; column < end; column++) {
            int step = steps_to_column(launch, marks, column) - taken - 1;
            row[at + column] = values[step % HST_TILE_STEPS * stride][step / HST_TILE_STEPS];
        }
    }
}

/* There are more rows than the hardware prefetcher tracks, so prefetch their next lines. */
static inline void prefetch_columns(const hst_step_work *work, const group_rows *rows, int first,
                                    int last)
{
    const int line = CACHE_LINE / sizeof(real);
    for (int output = 0; first >= 0 && output < work->shape.outputs; output++) {
        int64_t at = work->indices.places[output] * work->launch.component_stride;
        for (int lane = 0; work->indices.places[output] >= 0 && lane < rows->count; lane++)
            for (int column = last; column >= first; column -= line)
                __builtin_prefetch(rows->out[lane] + at + column, 1, 2);
    }
}

#endif
