/* State that moves by small steps. In f32 a drift under half the value's last digit is rounded away
 * at every step, so a long path keeps what rounding drops (Kahan's summation). A short path, and
 * any in f64, does not need that and does not pay for it. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_ACCUMULATE_H
#define HST_SIMULATE_MODELS_PORTABLE_ACCUMULATE_H
#if !DESCRIBING

#include "numeric/portable/long_sum.h"

INLINE bool is_compensated(const step_input *in)
{
    return REAL_BITS == 32 && in->compensated;
}

/* Adds `change` to the state, and gives its new value. */
INLINE lanes accumulate(const step_input *in, long_sum *state, lanes change)
{
    lanes before = state->high;
    if (is_compensated(in)) {
        change += state->low;
        state->low = change - ((before + change) - before);
    }
    return state->high = before + change;
}

/* The same for a state that is never negative. `next` is its new value, in a form that keeps that
 * bound, and is taken wherever the change is not small. */
INLINE lanes accumulate_positive(const step_input *in, long_sum *state, lanes change, lanes next)
{
    if (is_compensated(in)) {
        mask is_small = vabs(change) < state->high * REAL(0x1p-6);
        next = vselect(is_small, accumulate(in, state, change), next);
        state->low = vselect(is_small, state->low, vsplat(0));
    }
    return state->high = next;
}

#endif
#endif
