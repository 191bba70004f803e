/* A Levy process with finitely many jumps: a drift, a Brownian motion and a compound Poisson sum.
 */
#include "simulate/models/portable/parameters.h"
#include "simulate/noise/portable/jumps.h"

#define JUMP_DIFFUSION_PARAMETERS(P)                                               \
    P(gamma, NUMBER(0, ANY), "the drift between jumps, which are not compensated") \
    SIGMA_PARAMETER(P, 1)                                                          \
    RATE_PARAMETER(P, 1)                                                           \
    JUMP_PARAMETERS(P)                                                             \
    P(x0, NUMBER(0, ANY), "the value at time 0")
MODEL_PARAMETERS(jump_diffusion, JUMP_DIFFUSION_PARAMETERS);

#if DESCRIBING

static hst_status jump_diffusion_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const jump_diffusion_parameters *p = values;
    HST_TRY(check_rate(p->jump_rate, setup, error));
    return check_jumps(p->jump_law, p->jump_mean, p->jump_sd, setup, error);
}

DESCRIBE(jump_diffusion, .info.summary = "Brownian motion with a drift and Poisson jumps",
         .info.formula = "dX = gamma dt + sigma dW + Y dN, with N poisson and Y of jump_law",
         .info.scheme = "Gaussian steps, and event times", .info.exact = true, COMPONENTS("x"),
         NOISES("w"), .needs.normals = 1, LISTS_TIMES_AND_SIZES, .check = jump_diffusion_check,
         .limits = rate_limits);

#else

typedef struct jump_diffusion_state {
    jump_process jumps;
    lanes diffusion;
} jump_diffusion_state;

MODEL_START(jump_diffusion)
{
    s->jumps = jumps_from(waiting_at_rate(p->jump_rate),
                          jump_sizes_from(p->jump_law, p->jump_mean, p->jump_sd));
    s->diffusion = vsplat(0);
    out[0] = p->x0;
}

MODEL_STEP(jump_diffusion)
{
    jumps_step(&s->jumps, in);
    if (events_list(&s->jumps.events, in, out))
        return;
    s->diffusion += p->sigma * in->root_dt * in->normal[0];
    out[0] = p->x0 + (events_total_with_drift(&s->jumps.events, p->gamma) + s->diffusion);
}

#endif
