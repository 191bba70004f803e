/* The 3/2 process (Ahn and Gao, 1999). Y = 1 / X is a square-root process that never reaches 0:
 * dY = (kappa + sigma^2 - kappa theta Y) dt - sigma sqrt(Y) dW. */
#include "simulate/models/portable/cir.h"
#include "simulate/models/portable/parameters.h"

#define THREE_HALVES_PARAMETERS(P)                                                        \
    P(kappa, NUMBER(20, NOT_NEGATIVE), "the speed of mean reversion, for each unit of X") \
    P(theta, NUMBER(0.04, NOT_NEGATIVE), "the level that it reverts to")                  \
    P(sigma, NUMBER(2, BETWEEN(0, 1e6)), "the scale of the noise")                        \
    P(x0, NUMBER(0.04, POSITIVE), "the value at time 0")
MODEL_PARAMETERS(three_halves, THREE_HALVES_PARAMETERS);

#if DESCRIBING

DESCRIBE(three_halves, .info.summary = "the 3/2 process",
         .info.formula = "dX = kappa X (theta - X) dt + sigma X^(3/2) dW",
         .info.scheme = "noncentral chi-square steps of 1 / X", .info.exact = true,
         COMPONENTS("x"));

#else

typedef cir_factor three_halves_state;

MODEL_START(three_halves)
{
    lanes inflow = p->kappa + p->sigma * p->sigma;
    *s = cir_factor_from(1 / p->x0, inflow, p->kappa * p->theta, p->sigma, in->dt);
    out[0] = p->x0;
}

MODEL_STEP(three_halves)
{
    out[0] = 1 / vmax(cir_factor_step(s, in), vsplat(TINY));
}

#endif
