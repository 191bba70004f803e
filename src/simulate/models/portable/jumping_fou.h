/* A fractional Ornstein-Uhlenbeck process with jumps. The equation is linear, so it is fou plus the
 * jumps, each decayed from its own time. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_JUMPING_FOU_H
#define HST_SIMULATE_MODELS_PORTABLE_JUMPING_FOU_H

#include "simulate/models/portable/parameters.h"
#include "simulate/models/portable/reverting.h"
#include "simulate/noise/portable/jumps.h"

#define JUMPING_FOU_PARAMETERS(P)      \
    HURST_PARAMETER(P, 0.7)            \
    REVERSION_PARAMETERS(P, 1, 0, ANY) \
    SIGMA_PARAMETER(P, 1)              \
    P(x0, NUMBER(0, ANY), "the value at time 0")

#define JUMPING_FOU_SCHEME "fou's exponential integrator, with each jump decayed from its own time"
#define JUMPING_FOU_BIAS                                                                    \
    "none in the mean or the jumps; the settled variance of the fou part is low, to order " \
    "dt^(1 + 2H): at kappa dt = 0.1, by 2.4% for H = 0.1 and 0.01% for H = 0.7"

#if !DESCRIBING

typedef struct jumping_fou {
    jump_process jumps;
    reverting process;
    lanes kappa, weight;
} jumping_fou;

INLINE jumping_fou jumping_fou_from(jump_process jumps, lanes x0, lanes kappa, lanes theta,
                                    lanes sigma, real dt)
{
    jumping_fou x = {jumps, reverting_from(x0, kappa, theta, dt), kappa,
                     sigma * reverting_weight(kappa, dt)};
    return x;
}

INLINE void jumping_fou_step(jumping_fou *x, const step_input *in, lanes *out)
{
    lanes jumped = jumps_step_decaying(&x->jumps, in, x->kappa);
    if (!events_list(&x->jumps.events, in, out))
        out[0] = reverting_step(&x->process, in, vfma(x->weight, in->noise[0], jumped));
}

#endif
#endif
