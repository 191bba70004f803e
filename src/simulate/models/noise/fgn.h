/* Fractional Gaussian noise: the increments of fbm (Mandelbrot and Van Ness, 1968), 0 < H < 1. */
#include "simulate/models/portable/parameters.h"

#define FGN_PARAMETERS(P) HURST_PARAMETER(P, 0.7) SIGMA_PARAMETER(P, 1)
MODEL_PARAMETERS(fgn, FGN_PARAMETERS);

#if DESCRIBING

DESCRIBE(fgn, .info.summary = "fractional Gaussian noise",
         .info.formula = "Cov(X[j], X[j+k]) = sigma^2 dt^2H (|k+1|^2H - 2 |k|^2H + |k-1|^2H) / 2",
         .info.scheme = "circulant embedding (Davies-Harte)", .info.exact = true,
         .info.is_noise = true, COMPONENTS("x"), NOISES("w"), FRACTIONAL(1), .is_embedding = true,
         .needs.is_short = true, AFFINE(0, 0));

#else

typedef lanes fgn_state;

MODEL_START(fgn)
{
}

MODEL_STEP(fgn)
{
    out[0] = p->sigma * in->noise[0];
}

MODEL_SCAN(fgn)
{
}

#endif
