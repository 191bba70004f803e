/* A tile's noise on the CPU: normals drawn from Philox, and embedded noise loaded from its rows. */
#ifndef HST_SIMULATE_NOISE_TILE_LANES_H
#define HST_SIMULATE_NOISE_TILE_LANES_H

#include "numeric/cpu/transpose.h"
#include "simulate/stepped/tile.h"

/* Several calls of Philox in lockstep hide the latency of their multiplications. */
INLINE void draw_normals_together(const draws *path, int index, words first_call, int calls,
                                  lanes *normals, int64_t stride)
{
    philox_block blocks[4];
    UNROLL
    for (int i = 0; i < calls; i++) {
        blocks[i] = step_normals_counter(path, index, i);
        blocks[i].word[1] += first_call;
    }
    UNROLL
    for (uint32_t round = 0; round < PHILOX_ROUNDS; round++) {
        UNROLL
        for (int i = 0; i < calls; i++)
            blocks[i] = philox_round(blocks[i], path->seed, round);
    }
    lanes radii[8];
    UNROLL
    for (int i = 0; i < 2 * calls; i++)
        radii[i] = normal_radius(blocks[i / 2].word[2 * (size_t)(i % 2)]) * path->sign;
    UNROLL
    for (int64_t i = 0; i < 2 * (int64_t)calls; i++) {
        vcomplex pair = normal_from_polar(radii[i], blocks[i / 2].word[2 * (i % 2) + 1]);
        normals[2 * i * stride] = pair.re;
        normals[(2 * i + 1) * stride] = pair.im;
    }
}

/* With only one path, the lanes draw for different steps of it instead. */
static inline void draw_normals_along_time(const step_tile *tile, const draws *path, int index,
                                           lanes *normals)
{
    enum { TILE_CALLS = HST_TILE_STEPS / 4, SPAN = LANES < TILE_CALLS ? LANES : TILE_CALLS };
    int64_t stride = tile->shape.normals;
    for (int call = 0; 4 * call < tile->count; call += SPAN) {
        lanes drawn[4];
        words calls = lane_indices() + (word)(tile->first / 4 + call);
        draw_normals_together(path, index, calls, 1, drawn, 1);
        UNROLL
        for (int step = 0; step < 4 * SPAN; step++)
            normals[(4 * call + step) * stride] = vsplat(drawn[step % 4][step / 4]);
    }
}

static inline void draw_normals(const step_tile *tile, const step_group *group, int paths)
{
    const draws path = group->path;
    int64_t stride = tile->shape.normals;
    for (int index = 0; index < stride; index++) {
        lanes *normals = group->normals + index;
        if (tile->first == 0 && tile->count <= 4)
            draw_normals_together(&path, index, vsplat_word(0), 1, normals, stride);
        else if (paths == 1)
            draw_normals_along_time(tile, &path, index, normals);
        else
            for (int step = 0; step < tile->count; step += 16)
                draw_normals_together(&path, index, vsplat_word((word)(tile->first + step) / 4), 4,
                                      normals + step * stride, stride);
    }
}

/* Loads `count` values of each embedded noise, from position `first` of its rows. */
static inline void load_noise(const hst_step_work *work, const step_group *group,
                              const group_rows *rows, int64_t first, int count)
{
    int64_t stride = work->shape.embedded;
    for (int index = 0; index < stride; index++) {
        int64_t from = index * work->launch.noise_rows * work->launch.noise_stride + first;
        lanes *noise = group->noise + index;
        int step = 0;
        for (; step + LANES <= count; step += LANES) {
            lanes square[LANES];
            UNROLL
            for (int lane = 0; lane < LANES; lane++)
                square[lane] = load_lanes(rows->noise[lane] + from + step);
            transpose(square);
            UNROLL
            for (int i = 0; i < LANES; i++)
                noise[(step + i) * stride] = square[i] * group->path.sign;
        }
        for (; step < count; step++) {
            lanes values = vsplat(0);
            for (int lane = 0; lane < LANES; lane++)
                values[lane] = rows->noise[lane][from + step];
            noise[step * stride] = values * group->path.sign;
        }
    }
}

static inline void add_driving_noise(const hst_step_work *work, const step_tile *tile,
                                     const step_group *group, group_rows *rows)
{
    const hst_step_shape *shape = &work->shape;
    for (int index = 0; index < shape->outputs - shape->components; index++) {
        lanes *out = group->out + shape->components + index;
        out[0] = vsplat(0);
        for (int64_t step = 0; step < tile->count; step++) {
            step_input in = tile_input(tile, group, step);
            out[step * shape->outputs] = rows->driving[index] =
                driving_noise(&work->launch, &in, index, shape->embedded, rows->driving[index]);
        }
    }
}

#endif
