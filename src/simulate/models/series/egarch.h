/* Exponential GARCH (Nelson, 1991), with a weight of its own on each lag's sign. */
#include "simulate/models/portable/conditional_variance.h"

#define EGARCH_PARAMETERS(P)                                                               \
    P(omega, NUMBER(0, ANY), "the constant in the log variance")                           \
    P(alpha, LIST("0.2", COEFFICIENT), "the weights of earlier shocks' sizes")             \
    P(gamma, LIST("-0.1", COEFFICIENT), "the weights of earlier shocks, with their signs") \
    P(beta, LIST("0.95", COEFFICIENT),                                                     \
      "the weights of earlier log variances, which must be stationary")                    \
    BURN_IN_PARAMETER(P)
MODEL_PARAMETERS(egarch, EGARCH_PARAMETERS);

#if DESCRIBING

static variance_terms egarch_terms(const egarch_parameters *p, const hst_setup *setup)
{
    return (variance_terms){.alpha = lag_list_of(setup, "alpha", p->alpha),
                            .gamma = lag_list_of(setup, "gamma", p->gamma),
                            .beta = lag_list_of(setup, "beta", p->beta),
                            .burn_in = p->burn_in};
}

static hst_status egarch_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const egarch_parameters *p = values;
    variance_terms terms = egarch_terms(p, setup);
    int64_t order = terms.beta.shape.count;
    HST_TRY(lags_check_order(order, error));
    HST_TRY(lags_check_inner(setup, "beta", terms.beta, error));
    double beta[MAX_LAGS];
    for (int64_t i = 0; i < order; i++)
        beta[i] = lag_list_at(terms.beta, i);
    double gain = 1;
    HST_TRY(lags_check_stationary(setup, beta, (int)order, "beta", &gain, error));
    double rest = 1 - lag_list_sum(terms.beta);
    HST_TRY(lags_check_margin(setup, lag_list_size(terms.beta) / fabs(rest), "beta", error));
    double deviation = (lag_list_size(terms.alpha) + lag_list_size(terms.gamma)) * sqrt(gain);
    return hst_setup_fits(setup, (p->omega / rest + 8 * deviation) / 2 + 2,
                          "omega, alpha, gamma and beta", error);
}

static hst_status egarch_forgets(const void *values, const hst_setup *setup, hst_error *error)
{
    (void)error;
    variance_terms terms = egarch_terms(values, setup);
    return lags_decay_within(terms.beta, terms.burn_in, 100) ? HST_OK : HST_INVALID;
}

static hst_status egarch_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                                 hst_error *error)
{
    return variance_prepare(egarch_terms(values, setup), egarch_forgets, setup, needs, error);
}

static bool egarch_limits(const hst_setup *setup, const hst_model_needs *needs, hst_limit *limits)
{
    const double nearest = 1e-4;
    double burn_in = hst_setup_value(setup, "burn_in")->low;
    double forgotten = burn_in < DEFAULT_BURN_IN ? 1 : pow(100, -1 / burn_in);
    lags_limit_size(setup, "beta", fmin(forgotten, 1 - nearest), limits);
    return (double)needs->burn_in == burn_in;
}

DESCRIBE_REVISION(
    egarch, 2, .info.summary = "exponential GARCH",
    .info.formula = "X[t] = sqrt(V[t]) Z[t], ln V[t] = omega + "
                    "sum alpha[k] (|Z[t-k]| - sqrt(2/pi)) + gamma[k] Z[t-k] + beta[k] ln V[t-k]",
    .info.scheme = "the recursion from its mean, with a burn-in that follows the persistence",
    .info.bias =
        "only that of the start, which is right in E ln V and decays geometrically: with the "
        "defaults, Var ln V is 13% low after a burn_in of 20, and within 1% after 100",
    NOISES("z"), .needs.normals = 1, .needs.is_short = true, .info.is_noise = true, COMPONENTS("x"),
    .check = egarch_check, .limits = egarch_limits, .prepare = egarch_prepare, AFFINE(1, 0));

#else

typedef variance_filter egarch_state;

MODEL_START(egarch)
{
    variance_filter_start(s, in, p->omega, vsplat(0), vsplat(0), vsplat(0), p->beta);
}

MODEL_STEP(egarch)
{
    lanes z = in->normal[0];
    lanes excess = vabs(z) - REAL(0.7978845608028654);
    out[0] = vexp(s->level / 2) * z;
    variance_filter_step(s, in, p->alpha * excess, p->gamma * z, p->beta);
}

MODEL_SCAN(egarch)
{
    variance_filter_scan(s, vsplat(0), vsplat(0), p->beta, scan);
}

#endif
