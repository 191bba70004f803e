/* Two correlated fractional Brownian motions from 0: the running sums of cfgn. */
#include "simulate/noise/portable/correlated.h"

#define CFBM_PARAMETERS(P) HURST_PARAMETER(P, 0.7) CORRELATED_PARAMETERS(P)
MODEL_PARAMETERS(cfbm, CFBM_PARAMETERS);

#if DESCRIBING

DESCRIBE(cfbm, .info.summary = "two correlated fractional Brownian motions with one exponent",
         .info.formula = "X1 = sigma W1, X2 = sigma (rho W1 + sqrt(1 - rho^2) W2), "
                         "for independent fbm W1 and W2",
         .info.scheme = "the running sums of cfgn", .info.exact = true, COMPONENTS("x1", "x2"),
         NOISES("w1", "w2"), FRACTIONAL(2), .needs.embedded.summed = true, .needs.is_short = true,
         AFFINE(0, 0));

#else

typedef correlated cfbm_state;

MODEL_START(cfbm)
{
    *s = correlated_from(p->rho, p->sigma);
    out[0] = out[1] = vsplat(0);
}

MODEL_STEP(cfbm)
{
    correlated_mix(s, in->noise, out);
}

MODEL_SCAN(cfbm)
{
}

#endif
