/* Scanning one long path on the CPU (portable/scan.h). A run is a tile of steps, and the lanes of
 * the groups have neighbouring runs. */
#ifndef HST_SIMULATE_STEPPED_SCAN_LANES_H
#define HST_SIMULATE_STEPPED_SCAN_LANES_H

#include "base/size.h"
#include "simulate/noise/tile_lanes.h"
#include "simulate/sinks/paths_lanes.h"

/* A path's state between its runs, in every lane. */
typedef struct path_carries {
    long_sum members[SCAN_MEMBERS];
    long_sum driving[HST_MAX_NORMALS];
} path_carries;

/* Replaces what each run reaches from 0 by where it starts. */
static inline void fold_runs(real keep, const lanes *slopes, lanes *values, int runs,
                             long_sum *carry)
{
    long_sum x = *carry;
    for (int run = 0; run < runs; run++) {
        affine_map map = {vsplat((*slopes)[run]), vsplat((*values)[run])};
        (*values)[run] = x.high[0];
        x = affine_advance(keep, map, x);
    }
    *carry = x;
}

static inline void take_pass(step_tile *tile, tile_scan *scan, int pass)
{
    scan->pass = pass;
    tile->scan = scan;
    tile->work->steps(tile);
    tile->scan = NULL;
}

/* Gives a group the runs from step `first`. Lanes past the last repeat it. */
static inline void draw_runs(const step_tile *tile, const step_group *group, const group_rows *path,
                             int64_t first, group_rows *runs)
{
    const hst_step_work *work = tile->work;
    runs->count = (int)hst_min(LANES, (work->launch.last - first) / HST_TILE_STEPS);
    for (int lane = 0; work->noise && lane < LANES; lane++)
        runs->noise[lane] = path->noise[0] + hst_min(lane, runs->count - 1) * HST_TILE_STEPS;
    words calls = lane_indices() * (HST_TILE_STEPS / 4) + (word)(first / 4);
    int64_t stride = tile->shape.normals;
    for (int index = 0; index < stride; index++)
        for (int step = 0; step < HST_TILE_STEPS; step += 16)
            draw_normals_together(&group->path, index, calls + (word)(step / 4), 4,
                                  group->normals + index + step * stride, stride);
    load_noise(work, group, runs, first + work->launch.noise_lead, HST_TILE_STEPS);
}

static inline void scan_driving_noise(const step_tile *tile, const step_group *group,
                                      group_rows *runs, path_carries *carries)
{
    const hst_step_work *work = tile->work;
    int count = tile->shape.outputs - tile->shape.components;
    for (int i = 0; i < count; i++)
        runs->driving[i] = vsplat(0);
    add_driving_noise(work, tile, group, runs);
    const lanes no_slopes = vsplat(0);
    for (int i = 0; i < count; i++)
        fold_runs(1, &no_slopes, &runs->driving[i], runs->count, &carries->driving[i]);
    add_driving_noise(work, tile, group, runs);
}

/* Takes the whole runs that the groups can hold, from `tile->first`. */
static inline void scan_runs(step_tile *tile, tile_scan *scan, const group_rows *path,
                             path_carries *carries)
{
    const int64_t group_steps = (int64_t)LANES * HST_TILE_STEPS;
    int64_t left = (tile->work->launch.last - tile->first) / HST_TILE_STEPS;
    tile->count = HST_TILE_STEPS;
    tile->group_count = (int)hst_min(HST_STEP_GROUPS, hst_divide_up(left, LANES));
    group_rows runs[HST_STEP_GROUPS];
    for (int g = 0; g < tile->group_count; g++)
        draw_runs(tile, &tile->groups[g], path, tile->first + g * group_steps, &runs[g]);
    int levels = tile->shape.affine.levels;
    for (int pass = 0; pass < levels; pass++) {
        take_pass(tile, scan, pass);
        for (int i = scan->firsts[pass]; i < scan->firsts[pass + 1]; i++)
            for (int g = 0; g < tile->group_count; g++)
                fold_runs(scan_keep(scan->keeps, i), &scan->slopes[g][i], &scan->values[g][i],
                          runs[g].count, &carries->members[i]);
    }
    take_pass(tile, scan, levels);
    tile->work->steps(tile);
    for (int g = 0; g < tile->group_count; g++) {
        scan_driving_noise(tile, &tile->groups[g], &runs[g], carries);
        write_runs(tile->work, &tile->groups[g], path->out[0], tile->first, &runs[g]);
        tile->first += runs[g].count * HST_TILE_STEPS;
    }
}

/* Takes all the whole runs of the path that every lane of `tile` has started, and leaves the first
 * group where they end. */
static inline void scan_path(step_tile *tile, group_rows *path)
{
    tile_scan scan = {0};
    path_carries carries = {0};
    take_pass(tile, &scan, SCAN_START);
    int levels = tile->shape.affine.levels;
    for (int i = 0; i < scan.firsts[levels]; i++)
        carries.members[i].high = scan.values[0][i];
    while (tile->work->launch.last - tile->first >= HST_TILE_STEPS)
        scan_runs(tile, &scan, path, &carries);
    tile->group_count = 1;
    for (int i = 0; i < scan.firsts[levels]; i++)
        scan.values[0][i] = carries.members[i].high;
    for (int i = 0; i < HST_MAX_NORMALS; i++)
        path->driving[i] = carries.driving[i].high;
    take_pass(tile, &scan, levels);
}

#endif
