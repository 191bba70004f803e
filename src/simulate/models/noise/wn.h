/* Gaussian white noise. */
#include "simulate/models/portable/parameters.h"

#define WN_PARAMETERS(P) P(mu, NUMBER(0, ANY), "the mean") SIGMA_PARAMETER(P, 1)
MODEL_PARAMETERS(wn, WN_PARAMETERS);

#if DESCRIBING

DESCRIBE(wn, .info.summary = "white noise, whose size does not depend on the step",
         .info.formula = "X[j] = mu + sigma Z[j]", .info.scheme = "independent normals",
         .info.exact = true, .info.is_noise = true, COMPONENTS("x"), NOISES("z"),
         .needs.normals = 1, .needs.is_short = true, AFFINE(0, 0));

#else

typedef lanes wn_state;

MODEL_START(wn)
{
}

MODEL_STEP(wn)
{
    out[0] = vfma(p->sigma, in->normal[0], p->mu);
}

MODEL_SCAN(wn)
{
}

#endif
