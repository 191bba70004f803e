/* Fractional Brownian motion (Mandelbrot and Van Ness, 1968), 0 < H < 1. */
#include "simulate/models/portable/parameters.h"

#define FBM_PARAMETERS(P) HURST_PARAMETER(P, 0.7) SIGMA_PARAMETER(P, 1)
MODEL_PARAMETERS(fbm, FBM_PARAMETERS);

#if DESCRIBING

DESCRIBE(fbm, .info.summary = "fractional Brownian motion",
         .info.formula = "Cov(X(s), X(t)) = sigma^2 (s^2H + t^2H - |t-s|^2H) / 2",
         .info.scheme = "the running sum of fgn", .info.exact = true, COMPONENTS("x"), NOISES("w"),
         FRACTIONAL(1), .needs.embedded.summed = true, .is_embedding = true, .needs.is_short = true,
         AFFINE(0, 0));

#else

typedef lanes fbm_state;

MODEL_START(fbm)
{
    out[0] = vsplat(0);
}

MODEL_STEP(fbm)
{
    out[0] = p->sigma * in->noise[0];
}

MODEL_SCAN(fbm)
{
}

#endif
