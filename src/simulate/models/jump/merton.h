/* Merton's jump diffusion (1976): gbm with lognormal jumps, compensated so that mu is its growth.
 */
#include "simulate/models/portable/parameters.h"
#include "simulate/noise/portable/jumps.h"

#define MERTON_PARAMETERS(P) SIGMA_PARAMETER(P, 0.2) PRICE_JUMP_PARAMETERS(P) PRICE_PARAMETERS(P)
MODEL_PARAMETERS(merton, MERTON_PARAMETERS);

#if DESCRIBING

static hst_status merton_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const merton_parameters *p = values;
    HST_TRY(check_rate(p->jump_rate, setup, error));
    return check_price(p->s0, p->mu, setup, error);
}

DESCRIBE(merton, .info.summary = "Merton's price with lognormal jumps",
         .info.formula = "dS / S = (mu - jump_rate (E e^Y - 1)) dt + sigma dW + (e^Y - 1) dN, "
                         "with Y normal",
         .info.scheme = "Gaussian steps of ln S, and event times; a listed size is Y",
         .info.exact = true, COMPONENTS("s"), NOISES("w"), .needs.normals = 1,
         LISTS_TIMES_AND_SIZES, .check = merton_check, .limits = rate_limits);

#else

typedef struct merton_state {
    jump_process jumps;
    lanes drift, diffusion;
} merton_state;

MODEL_START(merton)
{
    jump_sizes sizes = jump_sizes_from(vsplat(JUMP_NORMAL), p->jump_mean, p->jump_sd);
    s->jumps = jumps_from(waiting_at_rate(p->jump_rate), sizes);
    s->drift = p->mu - p->sigma * p->sigma / 2 - p->jump_rate * jump_mean_return(&sizes);
    s->diffusion = vsplat(0);
    out[0] = p->s0;
}

MODEL_STEP(merton)
{
    jumps_step(&s->jumps, in);
    if (events_list(&s->jumps.events, in, out))
        return;
    s->diffusion += p->sigma * in->root_dt * in->normal[0];
    out[0] = p->s0 * vexp(events_total_with_drift(&s->jumps.events, s->drift) + s->diffusion);
}

#endif
