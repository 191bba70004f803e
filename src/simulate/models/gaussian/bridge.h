/* The Brownian bridge. With n steps to go, its distance from the straight line keeps (n - 1) / n of
 * itself, and gains that share of a free step's variance. */
#include "simulate/portable/parameters.h"

#define BRIDGE_PARAMETERS(P)                        \
    SIGMA_PARAMETER(P, 1)                           \
    P(start, NUMBER(0, ANY), "the value at time 0") \
    P(end, NUMBER(0, ANY), "the value at the horizon T")
MODEL_PARAMETERS(bridge, BRIDGE_PARAMETERS);

#if DESCRIBING

DESCRIBE(bridge, .info.summary = "the Brownian bridge",
         .info.formula = "dX = (end - X) / (T - t) dt + sigma dW",
         .info.scheme = "Gaussian steps, given the end", .info.exact = true, COMPONENTS("x"),
         NOISES("w"), .recipe.normals = 1, .recipe.is_short = true);

#else

typedef lanes bridge_state;

MODEL_START(bridge)
{
    *s = spread(0);
    out[0] = p->start;
}

MODEL_STEP(bridge)
{
    int left = in->steps - in->index - 1;
    real pull = 1 / (real)(left + 1);
    lanes deviation = p->sigma * square_root(spread(in->dt * (1 - pull)));
    *s += multiply_add(deviation, in->normal[0], -pull * *s);
    /* Taken from the end, so that the last value is that end exactly. */
    out[0] = p->end + multiply_add(p->start - p->end, spread((real)left / (real)in->steps), *s);
}

#endif
