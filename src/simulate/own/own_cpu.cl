/* C that follows a user's emitted step on the CPU. The step is inlined into a loop over lanes, for
 * the compiler to vectorise. A group's state is a vector for each of x, then for each of the step's
 * values. */
#include "simulate/own/cpu_prelude.clh"

HST_INLINE void start_lanes(real *restrict state, const real *restrict parameters,
                            real *restrict out, real dt)
{
    EACH_LANE
    for (int lane = 0; lane < LANES; lane++) {
        real values[HST_STEP_VALUES + 1];
        UNROLL_FULLY
        for (int i = 0; i < STEP_PARAMETERS; i++)
            values[i] = parameters[i * LANES + lane];
        hst_start_path(dt, values);
        UNROLL_FULLY
        for (int i = 0; i < HST_STEP_VALUES; i++)
            state[(STATES + i) * LANES + lane] = values[i];
        UNROLL_FULLY
        for (int i = 0; i < STATES; i++)
            out[i * LANES + lane] = state[i * LANES + lane] =
                parameters[(STEP_PARAMETERS + i) * LANES + lane];
    }
}

HST_INLINE void step_lanes(const own_tile *tile, const own_group *group, int index,
                           real *restrict state, const real *restrict noise, real *restrict out)
{
    const real dt = tile->dt;
    const real t = (real)index * dt;
    const real scale = IS_FRACTIONAL ? 1 : tile->root_dt;
    EACH_LANE
    for (int lane = 0; lane < LANES; lane++) {
        real x[STATES];
        real dw[NOISES];
        real values[HST_STEP_VALUES + 1];
        UNROLL_FULLY
        for (int i = 0; i < STATES; i++)
            x[i] = state[i * LANES + lane];
        UNROLL_FULLY
        for (int i = 0; i < NOISES; i++)
            dw[i] = scale * noise[i * LANES + lane];
        UNROLL_FULLY
        for (int i = 0; i < HST_STEP_VALUES; i++)
            values[i] = state[(STATES + i) * LANES + lane];
        hst_fault own = {0};
        hst_take_step(x, dw, t, dt, values, &own);
        if (IS_CHECKED && own.step)
            hst_report(tile->fault, 1, 0, &own, (int64_t)group->paths[lane], index, 0);
        UNROLL_FULLY
        for (int i = 0; i < STATES; i++)
            out[i * LANES + lane] = state[i * LANES + lane] = x[i];
    }
}

HST_KERNEL(take_tile)
{
    const own_tile tile = *(const own_tile *)block->shared;
    const own_group *end = tile.groups + tile.group_count;
    for (const own_group *group = tile.groups; tile.count == 0 && group < end; group++)
        start_lanes(group->state, group->parameters, group->out, tile.dt);
    for (int step = 0; step < tile.count; step++) {
        if (IS_CHECKED && hst_peek(&((hst_fault *)tile.fault)->step))
            return;
        for (const own_group *group = tile.groups; group < end; group++)
            step_lanes(&tile, group, tile.first + step, group->state,
                       group->noise + step * NOISES * LANES,
                       group->out + step * tile.outputs * LANES);
    }
}
