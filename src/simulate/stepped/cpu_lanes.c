/* Stepping a few vectors of paths, a tile of steps at a time: draw or load the noise, let the model
 * step, and transpose its values into the paths' rows. */
#include "simulate/stepped/tile.h"

#include "base/size.h"
#include "simulate/noise/tile_lanes.h"
#include "simulate/sinks/paths_lanes.h"
#include "simulate/stepped/group_lanes.h"
#include "simulate/stepped/scan_lanes.h"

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
