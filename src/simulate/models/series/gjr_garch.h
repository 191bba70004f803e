/* The threshold GARCH of Glosten, Jagannathan and Runkle (1993). */
#include "simulate/models/portable/conditional_variance.h"

#define GJR_GARCH_PARAMETERS(P)                                                            \
    SQUARES_PARAMETERS(P, 0.05, "0.05")                                                    \
    P(gamma, LIST("0.1", BETWEEN(-2, 2)), "what is added to alpha after a negative value") \
    VARIANCES_PARAMETER(P)                                                                 \
    BURN_IN_PARAMETER(P)
MODEL_PARAMETERS(gjr_garch, GJR_GARCH_PARAMETERS);

#if DESCRIBING

static variance_terms gjr_garch_terms(const gjr_garch_parameters *p, const hst_setup *setup)
{
    return (variance_terms){.alpha = lag_list_of(setup, "alpha", p->alpha),
                            .gamma = lag_list_of(setup, "gamma", p->gamma),
                            .beta = lag_list_of(setup, "beta", p->beta),
                            .burn_in = p->burn_in};
}

static hst_status gjr_garch_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const gjr_garch_parameters *p = values;
    variance_terms terms = gjr_garch_terms(p, setup);
    for (int64_t i = 0; i < terms.gamma.shape.count; i++) {
        double weight = lag_list_at(terms.alpha, i) + lag_list_at(terms.gamma, i);
        if (weight < 0)
            return HST_FAIL(error, HST_INVALID,
                            "alpha + gamma is %g at lag %" PRId64 "; it must not be negative",
                            weight, i + 1);
    }
    return variance_check(terms, p->omega, "sum of alpha, gamma / 2 and beta", setup, error);
}

static hst_status gjr_garch_forgets(const void *values, const hst_setup *setup, hst_error *error)
{
    (void)error;
    return variance_forgets(gjr_garch_terms(values, setup));
}

static hst_status gjr_garch_prepare(const void *values, const hst_setup *setup,
                                    hst_model_needs *needs, hst_error *error)
{
    return variance_prepare(gjr_garch_terms(values, setup), gjr_garch_forgets, setup, needs, error);
}

DESCRIBE_REVISION(
    gjr_garch, 2, .info.summary = "GJR-GARCH, in which negative values weigh differently",
    .info.formula =
        "X[t] = sqrt(V[t]) Z[t], "
        "V[t] = omega + sum (alpha[k] + gamma[k] [X[t-k] < 0]) X[t-k]^2 + beta[k] V[t-k]",
    .info.scheme = "the recursion from its mean, with a burn-in that follows the persistence",
    .info.bias = "only that of the start, which is right in E V and decays geometrically: with the "
                 "defaults, Var ln V is 12% low after a burn_in of 20, and within 1% after 100",
    NOISES("z"), .needs.normals = 1, .needs.is_short = true, .info.is_noise = true, COMPONENTS("x"),
    .check = gjr_garch_check, .limits = variance_limits, .prepare = gjr_garch_prepare,
    AFFINE(1, 0));

#else

typedef variance_filter gjr_garch_state;

MODEL_START(gjr_garch)
{
    variance_filter_start(s, in, p->omega, p->alpha, vsplat(0), p->gamma / 2, p->beta);
}

MODEL_STEP(gjr_garch)
{
    /* Where gamma is -alpha, rounding may leave less than nothing. */
    out[0] = vsqrt(vmax(s->level, p->omega)) * in->normal[0];
    lanes z = in->normal[0];
    lanes fall = vmin(z, vsplat(0));
    variance_filter_scale(s, in, p->alpha * z * z, p->gamma * fall * fall, p->beta);
}

MODEL_SCAN(gjr_garch)
{
    lanes z = in->normal[0];
    lanes fall = vmin(z, vsplat(0));
    variance_filter_scan(s, p->alpha * z * z, p->gamma * fall * fall, p->beta, scan);
}

#endif
