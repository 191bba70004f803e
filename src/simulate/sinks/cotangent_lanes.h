/* The CPU's sink for gradients. It weighs a tile's dual values by the cotangent, which lies as the
 * output of a run would, and leaves the tangents of their sum as (tangents, paths). */
#ifndef HST_SIMULATE_SINKS_COTANGENT_LANES_H
#define HST_SIMULATE_SINKS_COTANGENT_LANES_H

#include "simulate/dual/cpu.h"
#include "simulate/stepped/tile.h"

typedef struct dual_sink {
    const hst_dual_work *work;
    const group_rows *rows;
    lanes *weights; /* for each output of each of the tile's steps */
    long_sum totals[HST_MAX_TANGENTS];
} dual_sink;

/* Moves to a tile of `count` values, the first of which is that after `taken` steps. */
static inline void sink_load(dual_sink *sink, int taken, int count)
{
    const hst_step_work *work = &sink->work->plain;
    lanes *weight = sink->weights;
    for (int step = 0; step < count; step++) {
        int column = output_column(&work->launch, work->indices.marks, taken + step);
        for (int output = 0; output < work->shape.outputs; output++, weight++) {
            int place = work->indices.places[output];
            int64_t at = place * work->launch.component_stride + column * sink->work->column_stride;
            *weight = vsplat(0);
            for (int lane = 0; lane < LANES && place >= 0 && column >= 0; lane++)
                (*weight)[lane] = sink->rows->out[lane][at];
        }
    }
}

/* Takes that tile's values in one direction. One with no weight adds nothing, even if it has
 * overflowed. */
static inline void sink_take(dual_sink *sink, int direction, const lanes *values, int count)
{
    lanes sum = vsplat(0);
    for (int64_t i = 0; i < (int64_t)count * sink->work->plain.shape.outputs; i++)
        sum += WHERE(sink->weights[i] != 0, sink->weights[i] * values[2 * i + 1]);
    long_sum_add(&sink->totals[direction], EVERY_LANE, sum);
}

static inline void sink_close(const dual_sink *sink, int64_t first_row)
{
    real *sums = (real *)sink->work->sums + first_row;
    for (int i = 0; i < sink->work->pass.count; i++, sums += sink->work->plain.launch.paths)
        for (int lane = 0; lane < sink->rows->count; lane++)
            sums[lane] = sink->totals[i].high[lane];
}

#endif
