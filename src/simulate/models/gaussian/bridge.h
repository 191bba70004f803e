/* The Brownian bridge. With n steps to go, its distance from the straight line keeps (n - 1) / n of
 * itself, and gains that share of a free step's variance. */
#include "simulate/models/portable/parameters.h"

#define BRIDGE_PARAMETERS(P)                        \
    SIGMA_PARAMETER(P, 1)                           \
    P(start, NUMBER(0, ANY), "the value at time 0") \
    P(end, NUMBER(0, ANY), "the value at the horizon T")
MODEL_PARAMETERS(bridge, BRIDGE_PARAMETERS);

#if DESCRIBING

DESCRIBE(bridge, .info.summary = "the Brownian bridge",
         .info.formula = "dX = (end - X) / (T - t) dt + sigma dW",
         .info.scheme = "Gaussian steps, given the end", .info.exact = true, COMPONENTS("x"),
         NOISES("w"), .needs.normals = 1, .needs.is_short = true, AFFINE(1, 1));

#else

typedef lanes bridge_state;

MODEL_START(bridge)
{
    *s = vsplat(0);
    out[0] = p->start;
}

MODEL_STEP(bridge)
{
    int left = in->steps - in->index - 1;
    real pull = 1 / (real)(left + 1);
    lanes deviation = p->sigma * vsqrt(vsplat(in->dt * (1 - pull)));
    *s += vfma(deviation, in->normal[0], -pull * *s);
    /* Taken from the end, so that the last value is that end exactly. */
    out[0] = p->end + vfma(p->start - p->end, vsplat((real)left / (real)in->steps), *s);
}

MODEL_SCAN(bridge)
{
    scan->slopes_vary = true;
    scan_reverting(scan, 0, s, vsplat(1 / (real)(in->steps - in->index)));
}

#endif
