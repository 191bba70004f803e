/* Stepping a vector of paths on dual numbers, a tile at a time. The tile's noise is made once, and
 * then the model steps through it in each direction. This is C, so a dual number is two vectors. */
#include "simulate/dual/cpu.h"

#include "device/cpu/cpu_prelude.h"
#include "simulate/dual/portable/tile.h"
#include "simulate/noise/tile_lanes.h"
#include "simulate/own/portable/tile.h"
#include "simulate/sinks/cotangent_lanes.h"
#include "simulate/stepped/group_lanes.h"

_Static_assert((int)DUAL_STATE_SIZE == (int)HST_STATE_VECTORS, "a state has room");

/* The scratch memory of one direction. */
typedef struct direction_memory {
    lanes *state;
    lanes *parameters;
    lanes *driving; /* the driving noises so far */
} direction_memory;

typedef struct dual_group {
    const hst_dual_work *work;
    int64_t first_row;
    draws path;
    group_rows rows;
    lanes *normals;
    lanes *noise;
    lanes *out;
    direction_memory directions[HST_MAX_TANGENTS];
} dual_group;

static lanes *take_duals(lanes **scratch, int64_t count)
{
    *scratch += 2 * count;
    return *scratch - 2 * count;
}

static void open_directions(dual_group *group, const lanes *parameters, lanes **scratch)
{
    const hst_dual_pass *pass = &group->work->pass;
    int count = group->work->plain.shape.parameters;
    for (int d = 0; d < pass->count; d++) {
        direction_memory *memory = &group->directions[d];
        memory->state = take_duals(scratch, HST_STATE_VECTORS);
        memory->parameters = take_duals(scratch, count);
        memory->driving = take_duals(scratch, HST_MAX_NORMALS);
        memset(memory->driving, 0, sizeof(lanes) * 2 * HST_MAX_NORMALS);
        for (int64_t i = 0; i < count; i++) {
            memory->parameters[2 * i] = parameters[i];
            memory->parameters[2 * i + 1] =
                vsplat(pass->directions[d].place == i && pass->directions[d].number < 0 ? 1 : 0);
        }
    }
}

/* Sets the values of the tile's noises, or with `part` 1 their tangents, from a copy of the
 * batch's. A copy of -1 is zeros. */
static void load_part(const dual_group *group, const dual_tile *tile, int copy, int part)
{
    const hst_step_launch *launch = tile->launch;
    int64_t first = tile->count ? tile->first + launch->noise_lead : 0;
    for (int64_t index = 0; index < tile->embedded; index++) {
        int64_t from = (copy * (int64_t)tile->embedded + index) * launch->noise_rows;
        from = from * launch->noise_stride + first;
        for (int64_t step = 0; step < hst_max(1, tile->count); step++) {
            lanes values = vsplat(0);
            for (int lane = 0; lane < LANES && copy >= 0; lane++)
                values[lane] = group->rows.noise[lane][from + step];
            group->noise[2 * (step * tile->embedded + index) + part] = values * group->path.sign;
        }
    }
}

static void step_own(const dual_group *group, const dual_tile *tile)
{
    const hst_step_work *work = &group->work->plain;
    own_group plain = {.state = tile->state,
                       .parameters = tile->parameters,
                       .noise = tile->embedded ? tile->noise : tile->normals,
                       .out = tile->out};
    for (int lane = 0; lane < LANES; lane++)
        plain.paths[lane] = work->launch.first_path +
                            (uint64_t)(group->first_row + hst_min(lane, group->rows.count - 1));
    own_tile given = {.first = tile->first,
                      .count = tile->count,
                      .outputs = 2 * tile->outputs,
                      .group_count = 1,
                      .dt = tile->reals[REALS_DT],
                      .root_dt = tile->reals[REALS_ROOT_DT],
                      .groups = &plain,
                      .fault = work->fault};
    group->work->own_steps(&(hst_cpu_block){.shared = &given});
}

/* They are linear in the noises, so a tangent is just one more. */
static void add_dual_driving_noise(const dual_group *group, const dual_tile *tile, lanes *driving)
{
    int components = group->work->plain.shape.components;
    step_input in = launch_input(tile->launch, tile->reals, 0, 0);
    for (int64_t step = 0; step < hst_max(1, tile->count); step++) {
        in.normal = group->normals + 2 * step * tile->normal_count;
        in.noise = group->noise + 2 * step * tile->embedded;
        for (int i = 0; i < 2 * (tile->outputs - components); i++) {
            if (tile->count > 0)
                driving[i] = driving_noise(tile->launch, &in, i, 2 * tile->embedded, driving[i]);
            group->out[2 * (step * tile->outputs + components) + i] = driving[i];
        }
    }
}

static void take_tile(const dual_group *group, dual_tile *tile, dual_sink *sink)
{
    const hst_dual_work *work = group->work;
    const hst_dual_pass *pass = &work->pass;
    int values = (int)hst_max(1, tile->count);
    int64_t stride = 2 * (int64_t)tile->normal_count;
    for (int index = 0; index < tile->normal_count; index++)
        for (int step = 0; step < tile->count; step += 16)
            draw_normals_together(&group->path, index, vsplat_word((word)(tile->first + step) / 4),
                                  4, group->normals + step * stride + 2 * (int64_t)index, stride);
    load_part(group, tile, pass->has_noise_values ? 0 : -1, 0);
    sink_load(sink, tile->count ? tile->first + 1 : 0, values);
    for (int d = 0, copy = pass->has_noise_values; d < pass->count; d++) {
        load_part(group, tile, pass->noise_tangents[d] ? copy++ : -1, 1);
        tile->reals =
            (const real *)work->plain.reals + hst_min(d, pass->table_count) * pass->reals_pitch;
        tile->state = (real *)group->directions[d].state;
        tile->parameters = (const real *)group->directions[d].parameters;
        if (work->own_steps)
            step_own(group, tile);
        else
            work->plain.steps(tile);
        add_dual_driving_noise(group, tile, group->directions[d].driving);
        sink_take(sink, d, group->out, values);
    }
}

void THIS_VARIANT(hst_dual_paths)(const hst_dual_work *work, int64_t first, void *scratch)
{
    const hst_step_launch *launch = &work->plain.launch;
    const hst_step_shape *shape = &work->plain.shape;
    lanes *unused = scratch;
    memset(scratch, 0, sizeof(lanes) * 2 * (size_t)hst_dual_tile_size(shape));
    dual_group group = {.work = work, .first_row = first};
    group.normals = take_duals(&unused, (int64_t)HST_TILE_STEPS * shape->normals);
    group.noise = take_duals(&unused, (int64_t)HST_TILE_STEPS * shape->embedded);
    group.out = take_duals(&unused, (int64_t)HST_TILE_STEPS * shape->outputs);
    dual_sink sink = {work, &group.rows,
                      take_duals(&unused, (int64_t)HST_TILE_STEPS * shape->outputs),
                      .totals = {long_sum_of(vsplat(0))}};
    /* The plain parameters land in the first direction's state, which is not yet in use. */
    step_group plain;
    open_group(&work->plain, first, launch->paths, unused, &plain, &group.rows);
    group.path = plain.path;
    open_directions(&group, plain.parameters, &unused);
    dual_tile tile = {.launch = launch,
                      .outputs = shape->outputs,
                      .normal_count = shape->normals,
                      .embedded = shape->embedded,
                      .order = shape->order,
                      .compensated = shape->compensated,
                      .path = &group.path,
                      .normals = (const real *)group.normals,
                      .noise = (const real *)group.noise,
                      .out = (real *)group.out};
    take_tile(&group, &tile, &sink);
    for (; tile.first < launch->last; tile.first += HST_TILE_STEPS) {
        tile.count = (int)hst_min(HST_TILE_STEPS, launch->last - tile.first);
        take_tile(&group, &tile, &sink);
    }
    sink_close(&sink, first);
}
