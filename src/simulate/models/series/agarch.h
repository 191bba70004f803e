/* Asymmetric GARCH (Engle, 1990). */
#include "simulate/models/portable/conditional_variance.h"

#define AGARCH_PARAMETERS(P)                                               \
    SQUARES_PARAMETERS(P, 0.025, "0.1")                                    \
    P(delta, NUMBER(0.5, ANY), "the value that raises the variance least") \
    VARIANCES_PARAMETER(P)                                                 \
    BURN_IN_PARAMETER(P)
MODEL_PARAMETERS(agarch, AGARCH_PARAMETERS);

#if DESCRIBING

static variance_terms agarch_terms(const agarch_parameters *p, const hst_setup *setup)
{
    return (variance_terms){.alpha = lag_list_of(setup, "alpha", p->alpha),
                            .beta = lag_list_of(setup, "beta", p->beta),
                            .burn_in = p->burn_in};
}

static hst_status agarch_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const agarch_parameters *p = values;
    variance_terms terms = agarch_terms(p, setup);
    double constant = p->omega + lag_list_sum(terms.alpha) * p->delta * p->delta;
    return variance_check(terms, constant, "sum of alpha and beta", setup, error);
}

static hst_status agarch_forgets(const void *values, const hst_setup *setup, hst_error *error)
{
    (void)error;
    return variance_forgets(agarch_terms(values, setup));
}

static hst_status agarch_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                                 hst_error *error)
{
    return variance_prepare(agarch_terms(values, setup), agarch_forgets, setup, needs, error);
}

DESCRIBE_REVISION(
    agarch, 2, .info.summary = "asymmetric GARCH, whose squares are taken about delta",
    .info.formula = "X[t] = sqrt(V[t]) Z[t], "
                    "V[t] = omega + sum alpha[k] (X[t-k] - delta)^2 + beta[k] V[t-k]",
    .info.scheme = "the recursion from its mean, with a burn-in that follows the persistence",
    .info.bias = "only that of the start, which is right in E V and decays geometrically: with the "
                 "defaults, Var ln V is 12% low after a burn_in of 20, and within 1% after 100",
    NOISES("z"), .needs.normals = 1, .needs.is_short = true, .info.is_noise = true, COMPONENTS("x"),
    .check = agarch_check, .limits = variance_limits, .prepare = agarch_prepare);

#else

typedef variance_filter agarch_state;

MODEL_START(agarch)
{
    lanes offset = p->alpha * p->delta * p->delta;
    variance_filter_start(s, in, p->omega, p->alpha, offset, vsplat(0), p->beta);
}

MODEL_STEP(agarch)
{
    out[0] = vsqrt(s->level) * in->normal[0];
    lanes distance = out[0] - p->delta;
    variance_filter_step(s, in, p->alpha * distance * distance, vsplat(0), p->beta);
}

#endif
