/* The square-root process of Cox, Ingersoll and Ross (1985). It may touch 0. */
#include "simulate/models/portable/cir.h"
#include "simulate/models/portable/parameters.h"

#define CIR_PARAMETERS(P)                          \
    REVERSION_PARAMETERS(P, 1, 0.04, NOT_NEGATIVE) \
    SIGMA_PARAMETER(P, 0.2)                        \
    P(x0, NUMBER(0.04, NOT_NEGATIVE), "the value at time 0")
MODEL_PARAMETERS(cir, CIR_PARAMETERS);

#if DESCRIBING

DESCRIBE(cir, .info.summary = "the Cox-Ingersoll-Ross square-root process",
         .info.formula = "dX = kappa (theta - X) dt + sigma sqrt(X) dW",
         .info.scheme = "noncentral chi-square steps", .info.exact = true, COMPONENTS("x"));

#else

typedef cir_factor cir_state;

MODEL_START(cir)
{
    *s = cir_factor_from(p->x0, p->kappa * p->theta, p->kappa, p->sigma, in->dt);
    out[0] = p->x0;
}

MODEL_STEP(cir)
{
    out[0] = cir_factor_step(s, in);
}

#endif
