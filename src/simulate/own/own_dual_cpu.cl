/* C that follows a user's step on the CPU when it is emitted with tangents. With each number
 * followed by its tangent it is a plain step of twice as many, which STATES, NOISES and
 * STEP_PARAMETERS count.
 */
#include "simulate/own/cpu_prelude.clh"

enum { SINGLE_VALUES = HST_STEP_VALUES };
#undef HST_STEP_VALUES
#define HST_STEP_VALUES (2 * SINGLE_VALUES)

HST_INLINE void split_pairs(const real *pairs, int count, real *values, real *tangents)
{
    UNROLL_FULLY
    for (int i = 0; i < count; i++) {
        values[i] = pairs[2 * i];
        tangents[i] = pairs[2 * i + 1];
    }
}

HST_INLINE void join_pairs(real *pairs, int count, const real *values, const real *tangents)
{
    UNROLL_FULLY
    for (int i = 0; i < count; i++) {
        pairs[2 * i] = values[i];
        pairs[2 * i + 1] = tangents[i];
    }
}

HST_INLINE void start_pairs(real dt, real *values)
{
    real own[2][SINGLE_VALUES + 1];
    split_pairs(values, STEP_PARAMETERS / 2, own[0], own[1]);
    hst_start_path(dt, own[0], own[1]);
    join_pairs(values, SINGLE_VALUES, own[0], own[1]);
}

HST_INLINE void step_pairs(real *x, const real *dw, real t, real dt, const real *values,
                           hst_fault *fault)
{
    real state[2][STATES / 2];
    real noise[2][NOISES / 2];
    real own[2][SINGLE_VALUES + 1];
    split_pairs(x, STATES / 2, state[0], state[1]);
    split_pairs(dw, NOISES / 2, noise[0], noise[1]);
    split_pairs(values, SINGLE_VALUES, own[0], own[1]);
    hst_take_step(state[0], noise[0], t, dt, own[0], fault, state[1], noise[1], own[1]);
    join_pairs(x, STATES / 2, state[0], state[1]);
}

#define hst_start_path start_pairs
#define hst_take_step step_pairs
#include "simulate/own/own_cpu.cl"
