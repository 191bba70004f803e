/* Bates's model (1996): heston with independent jumps in the price, compensated so that mu is its
 * growth. */
#include "simulate/models/portable/heston_factor.h"
#include "simulate/noise/portable/jumps.h"

#define BATES_PARAMETERS(P) \
    HESTON_PARAMETERS(P) PRICE_JUMP_PARAMETERS(P) PRICE_JUMP_LAW_PARAMETER(P) PRICE_PARAMETERS(P)
MODEL_PARAMETERS(bates, BATES_PARAMETERS);

#if DESCRIBING

static hst_status bates_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const bates_parameters *p = values;
    HST_TRY(check_rate(p->jump_rate, setup, error));
    HST_TRY(check_price_jumps(p->jump_law, p->jump_mean, p->jump_sd, error));
    return check_price(p->s0, p->mu, setup, error);
}

DESCRIBE(
    bates, .info.summary = "Heston's stochastic volatility with jumps in the price",
    .info.formula = "dS / S = (mu - jump_rate (E e^Y - 1)) dt + sqrt(V) dZ + (e^Y - 1) dN, "
                    "dV = kappa (theta - V) dt + xi sqrt(V) dW",
    .info.scheme = "heston's steps, and event times; a listed size is Y",
    .info.bias =
        "none in E S or the jumps; heston's steps are of first order or better, and put Broadie "
        "and Kaya's five-year call 0.11% high at 8 steps a year, and within 0.03% at 32",
    COMPONENTS("s", "v"), NOISES("w1", "w2"), .needs.normals = 2, LISTS_TIMES_AND_SIZES,
    .check = bates_check);

#else

typedef struct bates_state {
    heston_factor variance;
    jump_process jumps;
    lanes drift, diffusion;
} bates_state;

MODEL_START(bates)
{
    jump_sizes sizes = jump_sizes_from(p->jump_law, p->jump_mean, p->jump_sd);
    s->variance = heston_factor_from(p->kappa, p->theta, p->xi, p->rho, p->v0, in->dt);
    s->jumps = jumps_from(waiting_at_rate(p->jump_rate), sizes);
    s->drift = p->mu - p->jump_rate * jump_mean_return(&sizes);
    s->diffusion = vsplat(0);
    out[0] = p->s0;
    out[1] = p->v0;
}

MODEL_STEP(bates)
{
    jumps_step(&s->jumps, in);
    if (events_list(&s->jumps.events, in, out))
        return;
    s->diffusion += heston_factor_step(&s->variance, in, in->normal[0], in->normal[1]);
    out[0] = p->s0 * vexp(events_total_with_drift(&s->jumps.events, s->drift) + s->diffusion);
    out[1] = s->variance.v.high;
}

#endif
