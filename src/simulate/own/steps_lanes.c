/* The hst_model_steps of every user's model, which hands the tile to its compiled code. */
#include "simulate/stepped/tile.h"

#include "device/cpu/cpu_prelude.h"
#include "simulate/own/own.h"
#include "simulate/own/portable/tile.h"

static void list_paths(const draws *path, int antithetic, uint64_t *paths)
{
    for (int lane = 0; lane < LANES; lane++) {
        uint64_t pair =
            (uint64_t)path->counter.word[3][lane] << 32 | (uint32_t)path->counter.word[2][lane];
        paths[lane] = pair << antithetic | (path->mirror[lane] & 1);
    }
}

void THIS_VARIANT(hst_steps_own)(const void *given)
{
    const step_tile *tile = given;
    const hst_step_work *work = tile->work;
    own_group groups[HST_STEP_GROUPS];
    for (int i = 0; i < tile->group_count; i++) {
        const step_group *group = &tile->groups[i];
        groups[i].state = (real *)group->state;
        groups[i].parameters = (const real *)group->parameters;
        groups[i].noise = (const real *)(tile->shape.embedded ? group->noise : group->normals);
        groups[i].out = (real *)group->out;
        if (work->fault)
            list_paths(&group->path, work->launch.antithetic, groups[i].paths);
    }
    own_tile plain = {.first = tile->first,
                      .count = tile->count,
                      .outputs = tile->shape.outputs,
                      .group_count = tile->group_count,
                      .dt = tile->input.dt,
                      .root_dt = tile->input.root_dt,
                      .groups = groups,
                      .fault = work->fault};
    work->own->take_tile(&(hst_cpu_block){.shared = &plain});
}
