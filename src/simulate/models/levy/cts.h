/* The classical tempered stable process (Koponen, 1995): cgmy with a weight for each sign of jump.
 */
#include "simulate/noise/portable/tempered.h"

#define CTS_PARAMETERS(P)                                       \
    P(c_plus, TEMPERED_WEIGHT, "the weight of upward jumps")    \
    P(c_minus, TEMPERED_WEIGHT, "the weight of downward jumps") \
    TEMPERED_PARAMETERS(P)
MODEL_PARAMETERS(cts, CTS_PARAMETERS);

#if DESCRIBING

DESCRIBE(cts, .info.summary = "the tempered stable process, with no drift added and not centred",
         .info.formula =
             "ln E e^(iuX) = t Gamma(-alpha) (c+ ((lambda+ - iu)^alpha - lambda+^alpha) "
             "+ c- ((lambda- + iu)^alpha - lambda-^alpha)); at alpha = 1, where that "
             "has a pole unless c+ = c-, E X = t (c- ln lambda- - c+ ln lambda+)",
         .info.scheme = "for alpha < 1, exact tempered stable steps up and down; from 1, the large "
                        "jumps and a remainder with three cumulants of the small ones",
         .info.bias = "none for alpha < 1; from 1, " TEMPERED_BIAS, COMPONENTS("x"),
         .needs.has_draws = true);

#else

typedef tempered_process cts_state;

MODEL_START(cts)
{
    tempered_process_start(s, EXPONENTIAL_TEMPERING, p->alpha, p->c_plus, p->c_minus,
                           p->lambda_plus, p->lambda_minus, in->dt);
    out[0] = s->x.high;
}

MODEL_DRAW(cts)
{
    return tempered_process_draw(s, EXPONENTIAL_TEMPERING, &in->random);
}

MODEL_STEP(cts)
{
    long_sum_add(&s->x, EVERY_LANE, DRAWN(cts).re);
    out[0] = s->x.high;
}

#endif
