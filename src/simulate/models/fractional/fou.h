/* The fractional Ornstein-Uhlenbeck process (Cheridito, Kawaguchi and Maejima, 2003). Each step is
 * solved exactly with the noise spread evenly over it. */
#include "simulate/portable/parameters.h"
#include "simulate/portable/reverting.h"

#define FOU_PARAMETERS(P)              \
    HURST_PARAMETER(P, 0.7)            \
    REVERSION_PARAMETERS(P, 1, 0, ANY) \
    SIGMA_PARAMETER(P, 1)              \
    P(x0, NUMBER(0, ANY), "the value at time 0")
MODEL_PARAMETERS(fou, FOU_PARAMETERS);

#if DESCRIBING

DESCRIBE(fou, .info.summary = "the fractional Ornstein-Uhlenbeck process",
         .info.formula = "dX = kappa (theta - X) dt + sigma dB^H",
         .info.scheme = "an exponential integrator on exact fgn", .info.bias = "none in the mean",
         COMPONENTS("x"), NOISES("w"), FRACTIONAL(1), .recipe.is_short = true);

#else

typedef struct fou_state {
    reverting process;
    lanes weight;
} fou_state;

MODEL_START(fou)
{
    s->process = reverting_from(p->x0, p->kappa, p->theta, in->dt);
    s->weight = p->sigma * mean_decay(p->kappa * in->dt);
    out[0] = p->x0;
}

MODEL_STEP(fou)
{
    out[0] = reverting_step(&s->process, s->weight * in->noise[0]);
}

#endif
