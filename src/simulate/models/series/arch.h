/* Autoregressive conditional heteroskedasticity (Engle, 1982). */
#include "simulate/models/portable/conditional_variance.h"

#define ARCH_PARAMETERS(P) SQUARES_PARAMETERS(P, 0.7, "0.3") BURN_IN_PARAMETER(P)
MODEL_PARAMETERS(arch, ARCH_PARAMETERS);

#if DESCRIBING

static variance_terms arch_terms(const arch_parameters *p, const hst_setup *setup)
{
    return (variance_terms){.alpha = lag_list_of(setup, "alpha", p->alpha), .burn_in = p->burn_in};
}

static hst_status arch_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const arch_parameters *p = values;
    variance_terms terms = arch_terms(p, setup);
    return variance_check(terms, p->omega, "sum of alpha", setup, error);
}

static hst_status arch_forgets(const void *values, const hst_setup *setup, hst_error *error)
{
    (void)error;
    return variance_forgets(arch_terms(values, setup));
}

static hst_status arch_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                               hst_error *error)
{
    return variance_prepare(arch_terms(values, setup), arch_forgets, setup, needs, error);
}

DESCRIBE_REVISION(
    arch, 2, .info.summary = "ARCH(q)",
    .info.formula = "X[t] = sqrt(V[t]) Z[t], V[t] = omega + sum alpha[k] X[t-k]^2",
    .info.scheme = "the recursion from its mean, with a burn-in that follows the persistence",
    .info.bias = "only that of the start, which is right in E V and decays geometrically: "
                 "with the defaults, Var ln V is within 2% after a burn_in of 2",
    NOISES("z"), .needs.normals = 1, .needs.is_short = true, .info.is_noise = true, COMPONENTS("x"),
    .check = arch_check, .limits = variance_limits, .prepare = arch_prepare, AFFINE(1, 0));

#else

typedef variance_filter arch_state;

MODEL_START(arch)
{
    variance_filter_start(s, in, p->omega, p->alpha, vsplat(0), vsplat(0), vsplat(0));
}

MODEL_STEP(arch)
{
    lanes z = in->normal[0];
    out[0] = vsqrt(s->level) * z;
    variance_filter_scale(s, in, p->alpha * z * z, vsplat(0), vsplat(0));
}

MODEL_SCAN(arch)
{
    lanes z = in->normal[0];
    variance_filter_scan(s, p->alpha * z * z, vsplat(0), vsplat(0), scan);
}

#endif
