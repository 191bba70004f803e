/* Heston's model (1993). W1 drives the variance, and the price is driven by
 * rho W1 + sqrt(1 - rho^2) W2. */
#include "simulate/models/portable/heston_factor.h"

#define HESTON_PRICE_PARAMETERS(P) HESTON_PARAMETERS(P) PRICE_PARAMETERS(P)
MODEL_PARAMETERS(heston, HESTON_PRICE_PARAMETERS);

#if DESCRIBING

static hst_status heston_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const heston_parameters *p = values;
    return check_price(p->s0, p->mu, setup, error);
}

DESCRIBE(heston, .info.summary = "Heston's stochastic volatility",
         .info.formula = "dS = mu S dt + sqrt(V) S dZ, dV = kappa (theta - V) dt + xi sqrt(V) dW",
         .info.scheme = "quadratic-exponential steps (Andersen), with the martingale correction",
         .info.bias = "none in E S, E V or Var V; order 1 to 2 in prices: Andersen's ten-year call "
                      "at the money, worth 13.08, is 0.44 high at 1 step a year and 0.04 at 4",
         COMPONENTS("s", "v"), NOISES("w1", "w2"), .needs.normals = 2, .needs.is_short = true,
         .check = heston_check, .limits = hst_no_limits);

#else

typedef struct heston_state {
    heston_factor variance;
    lanes log_return;
} heston_state;

MODEL_START(heston)
{
    s->variance = heston_factor_from(p->kappa, p->theta, p->xi, p->rho, p->v0, in->dt);
    s->log_return = vsplat(0);
    out[0] = p->s0;
    out[1] = p->v0;
}

MODEL_STEP(heston)
{
    s->log_return +=
        heston_factor_step(&s->variance, in, in->normal[0], in->normal[1]) + p->mu * in->dt;
    out[0] = p->s0 * vexp(s->log_return);
    out[1] = s->variance.v.high;
}

#endif
