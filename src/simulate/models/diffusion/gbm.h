/* Geometric Brownian motion, whose logarithm has independent Gaussian steps. */
#include "simulate/models/portable/parameters.h"

#define GBM_PARAMETERS(P) SIGMA_PARAMETER(P, 0.2) PRICE_PARAMETERS(P)
MODEL_PARAMETERS(gbm, GBM_PARAMETERS);

#if DESCRIBING

static hst_status gbm_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const gbm_parameters *p = values;
    return check_price(p->s0, p->mu, setup, error);
}

DESCRIBE(gbm, .info.summary = "geometric Brownian motion",
         .info.formula = "dS = mu S dt + sigma S dW", .info.scheme = "Gaussian steps of ln S",
         .info.exact = true, COMPONENTS("s"), NOISES("w"), .needs.normals = 1,
         .needs.is_short = true, .check = gbm_check, .limits = hst_no_limits, AFFINE(1, 1));

#else

typedef struct gbm_state {
    lanes log_return, drift, deviation;
} gbm_state;

MODEL_START(gbm)
{
    s->log_return = vsplat(0);
    s->drift = (p->mu - p->sigma * p->sigma / 2) * in->dt;
    s->deviation = p->sigma * in->root_dt;
    out[0] = p->s0;
}

MODEL_STEP(gbm)
{
    s->log_return += vfma(s->deviation, in->normal[0], s->drift);
    out[0] = p->s0 * vexp(s->log_return);
}

MODEL_SCAN(gbm)
{
    scan_sum(scan, 0, &s->log_return);
}

#endif
