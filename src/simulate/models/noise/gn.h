/* Gaussian noise: the increments of bm. */
#include "simulate/models/portable/parameters.h"

#define GN_PARAMETERS(P) SIGMA_PARAMETER(P, 1)
MODEL_PARAMETERS(gn, GN_PARAMETERS);

#if DESCRIBING

DESCRIBE(gn, .info.summary = "Gaussian noise: the increments of Brownian motion",
         .info.formula = "X[j] = sigma sqrt(dt) Z[j]", .info.scheme = "independent normals",
         .info.exact = true, .info.is_noise = true, COMPONENTS("x"), NOISES("z"),
         .needs.normals = 1, .needs.is_short = true, AFFINE(0, 0));

#else

typedef lanes gn_state;

MODEL_START(gn)
{
}

MODEL_STEP(gn)
{
    out[0] = p->sigma * in->root_dt * in->normal[0];
}

MODEL_SCAN(gn)
{
}

#endif
