/* Correlated fractional Gaussian noise: the increments of cfbm. */
#include "simulate/noise/portable/correlated.h"

#define CFGN_PARAMETERS(P) HURST_PARAMETER(P, 0.7) CORRELATED_PARAMETERS(P)
MODEL_PARAMETERS(cfgn, CFGN_PARAMETERS);

#if DESCRIBING

DESCRIBE(cfgn, .info.summary = "two correlated fractional Gaussian noises with one exponent",
         .info.formula = "X1 = sigma W1, X2 = sigma (rho W1 + sqrt(1 - rho^2) W2), "
                         "for independent fgn W1 and W2",
         .info.scheme = "a mix of two circulant embeddings", .info.exact = true,
         .info.is_noise = true, COMPONENTS("x1", "x2"), NOISES("w1", "w2"), FRACTIONAL(2),
         .needs.is_short = true, AFFINE(0, 0));

#else

typedef correlated cfgn_state;

MODEL_START(cfgn)
{
    *s = correlated_from(p->rho, p->sigma);
}

MODEL_STEP(cfgn)
{
    correlated_mix(s, in->noise, out);
}

MODEL_SCAN(cfgn)
{
}

#endif
