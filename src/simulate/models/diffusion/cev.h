/* Constant elasticity of variance (Cox, 1975). S e^(-mu t) is a driftless process of the same kind,
 * on a clock that runs at sigma^2 e^(-2 (1 - gamma) mu t). */
#include "simulate/models/portable/cev.h"
#include "simulate/models/portable/parameters.h"

#define CEV_PARAMETERS(P)                                                                     \
    SIGMA_PARAMETER(P, 0.2)                                                                   \
    P(gamma, NUMBER(0.5, BETWEEN(0, 2)),                                                      \
      "the elasticity: under 1, S is absorbed at 0; above 1, E S falls short of s0 e^(mu t)") \
    PRICE_PARAMETERS(P)
MODEL_PARAMETERS(cev, CEV_PARAMETERS);

#if DESCRIBING

static hst_status cev_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const cev_parameters *p = values;
    return check_price(p->s0, p->mu, setup, error);
}

DESCRIBE(cev, .info.summary = "constant elasticity of variance",
         .info.formula = "dS = mu S dt + sigma S^gamma dW",
         .info.scheme = "squared Bessel steps, with absorption at 0", .info.exact = true,
         COMPONENTS("s"), NOISES("w"), .needs.normals = 2, .check = cev_check,
         .limits = hst_no_limits);

#else

typedef struct cev_state {
    lanes log_return;
    lanes log_variance; /* of a step from s0 */
} cev_state;

MODEL_START(cev)
{
    lanes b = 1 - p->gamma;
    lanes slowing = 2 * b * p->mu * in->dt;
    lanes log_clock = vlog(in->dt * mean_decay(vabs(slowing))) + vmax(-slowing, vsplat(0));
    s->log_return = vsplat(0);
    s->log_variance = log_clock + 2 * (finite_logarithm(p->sigma) - b * vlog(p->s0));
    out[0] = p->s0;
}

MODEL_STEP(cev)
{
    lanes b = 1 - p->gamma;
    lanes v = cev_variance(s->log_variance - 2 * b * s->log_return);
    lanes change = cev_log_step(&in->random, b, v, in->normal[0], in->normal[1]);
    s->log_return = vmax(s->log_return + (change + p->mu * in->dt), vsplat(LOG_OF_ZERO));
    out[0] = p->s0 * vexp(s->log_return);
}

#endif
