/* What follows a user's step on CUDA when it is emitted with tangents. That step takes one
 * direction, so it is called for each, and the compiler merges their work on the values. */
#include "simulate/own/gpu_prelude.clh"

#include "simulate/dual/step.hpp"

template <int COUNT> struct one_direction {
    real values[COUNT + 1];
    real tangents[COUNT + 1];

    METHOD one_direction(const dual *from, int direction)
    {
        UNROLL
        for (int i = 0; i < COUNT; i++) {
            values[i] = from[i].value;
            tangents[i] = from[i].tangent[direction];
        }
    }

    /* The later directions still need the old values. */
    METHOD void store(dual *to, int direction) const
    {
        UNROLL
        for (int i = 0; i < COUNT; i++) {
            to[i].set(direction, true, tangents[i]);
            if (direction == TANGENTS - 1)
                to[i].value = values[i];
        }
    }
};

INLINE void hst_start_path(real dt, dual *values)
{
    UNROLL
    for (int i = STEP_PARAMETERS; i < HST_STEP_VALUES; i++)
        values[i] = 0;
    UNROLL
    for (int i = 0; i < TANGENTS; i++) {
        one_direction<HST_STEP_VALUES> own(values, i);
        hst_start_path(dt, own.values, own.tangents);
        own.store(values, i);
    }
}

INLINE void hst_take_step(dual *x, const dual *dw, real t, real dt, const dual *values,
                          hst_fault *fault)
{
    UNROLL
    for (int i = 0; i < TANGENTS; i++) {
        one_direction<STATES> state(x, i);
        one_direction<NOISES> noise(dw, i);
        one_direction<HST_STEP_VALUES> own(values, i);
        hst_take_step(state.values, noise.values, t, dt, own.values, fault, state.tangents,
                      noise.tangents, own.tangents);
        state.store(x, i);
    }
}

#include "simulate/own/model.clh"

#include "simulate/dual/kernels.clh"
