/* Setting up a vector of paths on the CPU: their streams, parameters and rows. */
#ifndef HST_SIMULATE_STEPPED_GROUP_LANES_H
#define HST_SIMULATE_STEPPED_GROUP_LANES_H

#include "base/size.h"
#include "simulate/stepped/tile.h"

/* The group has the rows from `first` up to `end`, or as many as it holds. */
static inline void open_group(const hst_step_work *work, int64_t first, int64_t end, lanes *scratch,
                              step_group *group, group_rows *rows)
{
    const hst_step_launch *launch = &work->launch;
    const hst_step_shape *shape = &work->shape;
    const int *labels = launch->labels;
    *group = (step_group){.path.seed = launch->seed, .state = scratch};
    group->parameters = scratch + HST_STATE_VECTORS;
    group->normals = group->parameters + shape->parameters;
    group->noise = group->normals + (int64_t)HST_TILE_STEPS * shape->normals;
    group->out = group->noise + (int64_t)HST_TILE_STEPS * shape->embedded;
    *rows = (group_rows){.count = (int)hst_min(LANES, end - first)};
    for (int i = 0; i < shape->parameters; i++)
        group->parameters[i] = vsplat(real_of_bits(launch->values[i]));
    for (int lane = 0; lane < LANES; lane++) {
        int64_t row = hst_min(first + lane, end - 1);
        uint64_t path = launch->first_path + (uint64_t)row;
        bool is_mirror = path & (uint64_t)launch->antithetic;
        path >>= launch->antithetic;
        group->path.counter.word[2][lane] = (uint32_t)path;
        group->path.counter.word[3][lane] = (uint32_t)(path >> 32);
        group->path.mirror[lane] = is_mirror ? 0xFFFFFFFFU : 0;
        group->path.sign[lane] = is_mirror ? -1 : 1;
        for (int i = 0; work->drawn && i < shape->parameters; i++)
            if (labels[i] >= 0)
                group->parameters[i][lane] = launch_parameter(launch, work->drawn, i, row);
        rows->out[lane] = (real *)work->out + row * launch->path_stride;
        if (work->noise)
            rows->noise[lane] =
                (const real *)work->noise + noise_row_of(launch, row) * launch->noise_stride;
    }
}

#endif
