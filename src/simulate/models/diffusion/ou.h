/* The Ornstein-Uhlenbeck process. A step is Gaussian, with the variance
 * sigma^2 (1 - e^(-2 kappa dt)) / (2 kappa). */
#include "simulate/models/portable/parameters.h"
#include "simulate/models/portable/reverting.h"

#define OU_PARAMETERS(P)               \
    REVERSION_PARAMETERS(P, 1, 0, ANY) \
    SIGMA_PARAMETER(P, 1)              \
    P(x0, NUMBER(0, ANY), "the value at time 0")
MODEL_PARAMETERS(ou, OU_PARAMETERS);

#if DESCRIBING

DESCRIBE(ou, .info.summary = "the Ornstein-Uhlenbeck process",
         .info.formula = "dX = kappa (theta - X) dt + sigma dW", .info.scheme = "Gaussian steps",
         .info.exact = true, COMPONENTS("x"), NOISES("w"), .needs.normals = 1,
         .needs.is_short = true, AFFINE(1, 1));

#else

typedef struct ou_state {
    reverting process;
    lanes deviation;
} ou_state;

MODEL_START(ou)
{
    s->process = reverting_from(p->x0, p->kappa, p->theta, in->dt);
    s->deviation = p->sigma * reverting_deviation(p->kappa, in->dt);
    out[0] = p->x0;
}

MODEL_STEP(ou)
{
    out[0] = reverting_step(&s->process, in, s->deviation * in->normal[0]);
}

MODEL_SCAN(ou)
{
    reverting_scan(&s->process, 0, scan);
}

#endif
