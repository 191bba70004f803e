/* Two independent Heston variances (Christoffersen, Heston and Jacobs, 2009). W1 and W2 drive them,
 * and Z1 and Z2 are each rho times that plus sqrt(1 - rho^2) times W3 or W4. */
#include "simulate/models/portable/heston_factor.h"

#define DOUBLE_HESTON_FACTOR(P, i, speed, volatility, correlation)                     \
    P(kappa##i, NUMBER(speed, NOT_NEGATIVE), "the speed of mean reversion of V" #i)    \
    P(theta##i, NUMBER(0.02, NOT_NEGATIVE), "the level that V" #i " reverts to")       \
    P(xi##i, NUMBER(volatility, BETWEEN(0, 1e3)), "the volatility of V" #i)            \
    P(rho##i, NUMBER(correlation, CORRELATION), "the correlation of Z" #i " and W" #i) \
    P(v0##i, NUMBER(0.02, NOT_NEGATIVE), "V" #i " at time 0")
#define DOUBLE_HESTON_PARAMETERS(P)          \
    DOUBLE_HESTON_FACTOR(P, 1, 4, 0.5, -0.7) \
    DOUBLE_HESTON_FACTOR(P, 2, 0.5, 0.15, -0.4) PRICE_PARAMETERS(P)
MODEL_PARAMETERS(double_heston, DOUBLE_HESTON_PARAMETERS);

#if DESCRIBING

static hst_status double_heston_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const double_heston_parameters *p = values;
    return check_price(p->s0, p->mu, setup, error);
}

DESCRIBE(double_heston, .info.summary = "Heston's model with two independent variances",
         .info.formula = "dS = mu S dt + sqrt(V1) S dZ1 + sqrt(V2) S dZ2, "
                         "dVi = kappai (thetai - Vi) dt + xii sqrt(Vi) dWi",
         .info.scheme = "heston's steps for each variance",
         .info.bias =
             "none in E S or the variances' first two moments; between order 1 and 2 in prices: "
             "with the defaults a one-year call at the money is 1% high at 2 steps and 0.3% at 4",
         COMPONENTS("s", "v1", "v2"), NOISES("w1", "w2", "w3", "w4"), .needs.normals = 4,
         .check = double_heston_check, .limits = hst_no_limits);

#else

typedef struct double_heston_state {
    heston_factor first, second;
    lanes log_return;
} double_heston_state;

MODEL_START(double_heston)
{
    s->first = heston_factor_from(p->kappa1, p->theta1, p->xi1, p->rho1, p->v01, in->dt);
    s->second = heston_factor_from(p->kappa2, p->theta2, p->xi2, p->rho2, p->v02, in->dt);
    s->log_return = vsplat(0);
    out[0] = p->s0;
    out[1] = p->v01;
    out[2] = p->v02;
}

MODEL_STEP(double_heston)
{
    s->log_return += heston_factor_step(&s->first, in, in->normal[0], in->normal[2]) +
                     heston_factor_step(&s->second, in, in->normal[1], in->normal[3]) +
                     p->mu * in->dt;
    out[0] = p->s0 * vexp(s->log_return);
    out[1] = s->first.v.high;
    out[2] = s->second.v.high;
}

#endif
