/* Brownian motion from 0: the running sum of gn. */
#include "simulate/models/portable/parameters.h"

#define BM_PARAMETERS(P) SIGMA_PARAMETER(P, 1)
MODEL_PARAMETERS(bm, BM_PARAMETERS);

#if DESCRIBING

DESCRIBE(bm, .info.summary = "Brownian motion", .info.formula = "X = sigma W",
         .info.scheme = "the running sum of gn", .info.exact = true, COMPONENTS("x"), NOISES("w"),
         .needs.normals = 1, .needs.is_short = true, AFFINE(1, 1));

#else

typedef lanes bm_state;

MODEL_START(bm)
{
    out[0] = *s = vsplat(0);
}

MODEL_STEP(bm)
{
    out[0] = *s = vfma(p->sigma * in->root_dt, in->normal[0], *s);
}

MODEL_SCAN(bm)
{
    scan_sum(scan, 0, s);
}

#endif
