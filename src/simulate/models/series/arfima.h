/* The fractionally integrated ARMA (Granger and Joyeux, 1980; Hosking, 1981). The noise
 * (1 - L)^-d Z is embedded and then filtered. Its variance is Gamma(1 - 2d) / Gamma(1 - d)^2, and
 * its autocovariance at lag k is (k - 1 + d) / (k - d) times the one before. */
#include "simulate/models/portable/arma.h"

#define ARFIMA_PARAMETERS(P)                                   \
    P(d, NUMBER(0.3, BETWEEN(-0.4999, 0.4999)),                \
      "the order of integration: the Hurst exponent less 1/2") \
    AR_PARAMETER(P, "0")                                       \
    MA_PARAMETER(P, "0")                                       \
    SHOCK_PARAMETER(P)                                         \
    BURN_IN_PARAMETER(P)
MODEL_PARAMETERS(arfima, ARFIMA_PARAMETERS);

#if DESCRIBING

static arma_terms arfima_terms(const arfima_parameters *p, const hst_setup *setup)
{
    return (arma_terms){.ar.plain = lag_list_of(setup, "ar", p->ar),
                        .ma.plain = lag_list_of(setup, "ma", p->ma),
                        .sigma = p->sigma};
}

static hst_status arfima_covariance(const hst_setup *setup, double hurst, int64_t last,
                                    double *lags, hst_error *error)
{
    (void)setup;
    (void)error;
    double d = hurst - 0.5;
    lags[0] = tgamma(1 - 2 * d) / (tgamma(1 - d) * tgamma(1 - d));
    for (int64_t lag = 1; lag <= last; lag++)
        lags[lag] = lags[lag - 1] * ((double)(lag - 1) + d) / ((double)lag - d);
    return HST_OK;
}

static bool arfima_forgets_in(const arma_terms *terms, double steps)
{
    steps -= (double)terms->ma.plain.shape.count;
    if (steps <= 0)
        return steps == 0 && terms->ar.plain.shape.count == 0;
    return lags_decay_within(terms->ar.plain, steps, 1e12);
}

static hst_status arfima_forgets(const void *values, const hst_setup *setup, hst_error *error)
{
    (void)error;
    const arfima_parameters *p = values;
    arma_terms terms = arfima_terms(p, setup);
    return arfima_forgets_in(&terms, p->burn_in) ? HST_OK : HST_INVALID;
}

static hst_status arfima_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const arfima_parameters *p = values;
    arma_terms terms = arfima_terms(p, setup);
    HST_TRY(arma_check(terms, setup, error));
    double enough = p->burn_in;
    while (p->burn_in < DEFAULT_BURN_IN && !arfima_forgets_in(&terms, enough))
        enough = ceil(1.25 * enough) + 1;
    if (enough > p->burn_in)
        return HST_FAIL(
            error, HST_INVALID,
            "burn_in is %.0f, too short for this ar and ma to forget their start; %.0f is enough",
            p->burn_in, enough);
    return HST_OK;
}

static hst_status arfima_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                                 hst_error *error)
{
    HST_TRY(lags_choose_burn_in(setup, arfima_forgets, needs, error));
    return arma_prepare(arfima_terms(values, setup), needs, error);
}

DESCRIBE(
    arfima, .info.summary = "ARFIMA(p, d, q), a stationary series with long memory",
    .info.formula = "(1 - sum ar[k] L^k) (1 - L)^d X = sigma (1 + sum ma[k] L^k) Z",
    .info.scheme =
        "circulant embedding of W = (1 - L)^-d Z, then the ARMA filter, after a burn-in in "
        "which its start decays to 1e-12",
    .info.exact = true, NOISES("w"),
    .needs.embedded = {.count = 1, .exponent = "d", .shift = 0.5, .covariance = arfima_covariance},
    .needs.is_short = true, .info.is_noise = true, COMPONENTS("x"), .check = arfima_check,
    .prepare = arfima_prepare, AFFINE(1, 0));

#else

typedef arma arfima_state;

MODEL_START(arfima)
{
    arma_start(s, in, p->ar, p->ma);
}

MODEL_STEP(arfima)
{
    out[0] = p->sigma * arma_step(s, in->order, in->noise[0]);
}

MODEL_SCAN(arfima)
{
    arma_scan(s, in->order, scan);
}

#endif
