/* Stepping a few vectors of paths, a tile of steps at a time: draw or load the noise, let the model
 * step, and transpose its values into the paths' rows. */
#include "simulate/stepped/tile.h"

#include "base/size.h"
#include "simulate/noise/tile_lanes.h"
#include "simulate/sinks/paths_lanes.h"
#include "simulate/stepped/scan_lanes.h"

/* The group has the rows from `first` up to `end`, or as many as it holds. */
static void open_group(const hst_step_work *work, int64_t first, int64_t end, lanes *scratch,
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

static void take_tile(const hst_step_work *work, const step_tile *tile, group_rows *rows)
{
    const hst_step_launch *launch = &work->launch;

    int values = tile->count ? tile->count : 1;
    int columns[HST_TILE_STEPS];
    for (int i = 0; i < HST_TILE_STEPS; i++)
        columns[i] =
            output_column(launch, work->indices.marks, tile->count ? tile->first + i + 1 : 0);
    for (int g = 0; g < tile->group_count; g++) {
        prefetch_columns(work, &rows[g], columns[0], columns[values - 1]);
        if (tile->count > 0)
            draw_normals(tile, &tile->groups[g], rows[g].count);
        if (tile->count > 0 || launch->noise_lead)
            load_noise(work, &tile->groups[g], &rows[g],
                       tile->count ? tile->first + launch->noise_lead : 0, values);
    }
    work->steps(tile);
    for (int g = 0; g < tile->group_count; g++) {
        add_driving_noise(work, tile, &tile->groups[g], &rows[g]);
        write_values(work, &tile->groups[g], &rows[g], columns, values);
    }
}

void THIS_VARIANT(hst_step_paths)(const hst_step_work *work, int64_t first, void *scratch)
{
    const hst_step_launch *launch = &work->launch;
    bool is_scanned = work->shape.scan.run > 0;
    step_tile tile = {
        .work = work,
        .input = launch_input(launch, work->reals, work->shape.order, work->shape.compensated),
        .shape = work->shape,
        .group_count = HST_STEP_GROUPS,
    };
    if (!is_scanned)
        tile.group_count =
            (int)hst_min(HST_STEP_GROUPS, hst_divide_up(launch->paths - first, LANES));
    group_rows rows[HST_STEP_GROUPS];
    for (int64_t g = 0; g < tile.group_count; g++)
        open_group(
            work, is_scanned ? first : first + g * LANES, is_scanned ? first + 1 : launch->paths,
            (lanes *)scratch + g * hst_step_group_vectors(&work->shape), &tile.groups[g], &rows[g]);
    take_tile(work, &tile, rows);
    if (is_scanned)
        scan_path(&tile, rows);
    for (; tile.first < launch->last; tile.first += HST_TILE_STEPS) {
        tile.count = (int)hst_min(HST_TILE_STEPS, launch->last - tile.first);
        take_tile(work, &tile, rows);
    }
}
