/* Correlated Gaussian noise: the increments of cbm. */
#include "simulate/noise/portable/correlated.h"

MODEL_PARAMETERS(cgn, CORRELATED_PARAMETERS);

#if DESCRIBING

DESCRIBE(
    cgn, .info.summary = "two correlated Gaussian noises",
    .info.formula = "X1 = sigma sqrt(dt) Z1, X2 = sigma sqrt(dt) (rho Z1 + sqrt(1 - rho^2) Z2)",
    .info.scheme = "a mix of independent normals", .info.exact = true, .info.is_noise = true,
    COMPONENTS("x1", "x2"), NOISES("z1", "z2"), .needs.normals = 2, .needs.is_short = true,
    AFFINE(0, 0));

#else

typedef correlated cgn_state;

MODEL_START(cgn)
{
    *s = correlated_from(p->rho, p->sigma * in->root_dt);
}

MODEL_STEP(cgn)
{
    correlated_mix(s, in->normal, out);
}

MODEL_SCAN(cgn)
{
}

#endif
