/* Stationary Gaussian noise of any autocovariance, by circulant embedding (Wood and Chan, 1994). */
#include "simulate/models/portable/parameters.h"

#define STATIONARY_PARAMETERS(P)                                                               \
    P(autocovariance, FIXED_LIST("1,0.4", ANY),                                                \
      "at lags 0, 1, ..., and 0 after them; lags up to the power of two that holds the steps " \
      "are used, so do not cut a slow decay short")                                            \
    SIGMA_PARAMETER(P, 1)
MODEL_PARAMETERS(stationary, STATIONARY_PARAMETERS);

#if DESCRIBING

static hst_status stationary_covariance(const hst_setup *setup, double hurst, int64_t last,
                                        double *lags, hst_error *error)
{
    (void)hurst;
    hst_list given = hst_setup_list(setup, "autocovariance");
    if (given.count == 0)
        return HST_FAIL(error, HST_INVALID, "autocovariance is empty; it begins with the variance");
    for (int64_t lag = 0; lag < given.count; lag++)
        if (fabs(given.numbers[lag]) > given.numbers[0])
            return HST_FAIL(error, HST_INVALID,
                            "autocovariance is %g at lag %" PRId64
                            "; its size cannot pass the variance, %g at lag 0",
                            given.numbers[lag], lag, given.numbers[0]);
    for (int64_t lag = 0; lag <= last; lag++)
        lags[lag] = lag < given.count ? given.numbers[lag] : 0;
    return HST_OK;
}

DESCRIBE(stationary, .info.summary = "Gaussian noise with a given autocovariance",
         .info.formula = "Cov(X[j], X[j+k]) = sigma^2 autocovariance[k]",
         .info.scheme = "circulant embedding, refused if it has a negative eigenvalue",
         .info.exact = true, .info.is_noise = true, COMPONENTS("x"), .needs.embedded.count = 1,
         .needs.embedded.covariance = stationary_covariance,
         .needs.embedded.covariance_parameter = "autocovariance", .is_embedding = true,
         .needs.is_short = true, AFFINE(0, 0));

#else

typedef lanes stationary_state;

MODEL_START(stationary)
{
}

MODEL_STEP(stationary)
{
    out[0] = p->sigma * in->noise[0];
}

MODEL_SCAN(stationary)
{
}

#endif
