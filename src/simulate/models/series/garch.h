/* Generalised ARCH (Bollerslev, 1986). */
#include "simulate/models/portable/conditional_variance.h"

#define GARCH_PARAMETERS(P) \
    SQUARES_PARAMETERS(P, 0.05, "0.1") VARIANCES_PARAMETER(P) BURN_IN_PARAMETER(P)
MODEL_PARAMETERS(garch, GARCH_PARAMETERS);

#if DESCRIBING

static variance_terms garch_terms(const garch_parameters *p, const hst_setup *setup)
{
    return (variance_terms){.alpha = lag_list_of(setup, "alpha", p->alpha),
                            .beta = lag_list_of(setup, "beta", p->beta),
                            .burn_in = p->burn_in};
}

static hst_status garch_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const garch_parameters *p = values;
    variance_terms terms = garch_terms(p, setup);
    return variance_check(terms, p->omega, "sum of alpha and beta", setup, error);
}

static hst_status garch_forgets(const void *values, const hst_setup *setup, hst_error *error)
{
    (void)error;
    return variance_forgets(garch_terms(values, setup));
}

static hst_status garch_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                                hst_error *error)
{
    return variance_prepare(garch_terms(values, setup), garch_forgets, setup, needs, error);
}

DESCRIBE_REVISION(
    garch, 2, .info.summary = "GARCH(p, q)",
    .info.formula = "X[t] = sqrt(V[t]) Z[t], V[t] = omega + sum alpha[k] X[t-k]^2 + beta[k] V[t-k]",
    .info.scheme = "the recursion from its mean, with a burn-in that follows the persistence",
    .info.bias = "only that of the start, which is right in E V and decays geometrically: with the "
                 "defaults, Var ln V is 12% low after a burn_in of 20, and within 1% after 100",
    NOISES("z"), .needs.normals = 1, .needs.is_short = true, .info.is_noise = true, COMPONENTS("x"),
    .check = garch_check, .limits = variance_limits, .prepare = garch_prepare, AFFINE(1, 0));

#else

typedef variance_filter garch_state;

MODEL_START(garch)
{
    variance_filter_start(s, in, p->omega, p->alpha, vsplat(0), vsplat(0), p->beta);
}

MODEL_STEP(garch)
{
    lanes z = in->normal[0];
    out[0] = vsqrt(s->level) * z;
    variance_filter_scale(s, in, p->alpha * z * z, vsplat(0), p->beta);
}

MODEL_SCAN(garch)
{
    lanes z = in->normal[0];
    variance_filter_scan(s, p->alpha * z * z, vsplat(0), p->beta, scan);
}

#endif
