/* Riemann-Liouville fractional Brownian motion (Levy, 1953), whose increments are not stationary.
 * The noise `rest` is the part of each newest step that is independent of W's increments. */
#include "simulate/models/portable/parameters.h"
#include "simulate/noise/portable/volterra.h"

#define RL_FBM_PARAMETERS(P) ROUGH_HURST_PARAMETER(P, 0.1) SIGMA_PARAMETER(P, 1)
MODEL_PARAMETERS(rl_fbm, RL_FBM_PARAMETERS);

#if DESCRIBING

DESCRIBE(rl_fbm, .info.summary = "Riemann-Liouville fractional Brownian motion",
         .info.formula = "X = sigma int (t-s)^(H-1/2) dW / Gamma(H + 1/2), from 0 to t",
         .info.scheme = "the hybrid scheme, with the past as a sum of exponentials",
         .info.bias = "order 2H in the variance, which is 0.06% low after 64 steps at hurst 0.1",
         COMPONENTS("x"), NOISES("w", "rest"), .needs.normals = 2, .needs.is_short = true,
         .prepare = volterra_prepare, AFFINE(1, 0));

#else

typedef rough_noise rl_fbm_state;

MODEL_START(rl_fbm)
{
    rough_noise_start(s, in, p->hurst, p->sigma * liouville_scale(p->hurst));
    out[0] = vsplat(0);
}

MODEL_STEP(rl_fbm)
{
    out[0] = rough_noise_step(s, in, in->normal[0], in->normal[1]);
}

MODEL_SCAN(rl_fbm)
{
    volterra_scan(&s->history, in->order, scan);
}

#endif
