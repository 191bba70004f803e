/* The rapidly decreasing tempered stable process (Kim, Rachev, Bianchi and Fabozzi, 2010), which
 * has every exponential moment. */
#include "simulate/noise/portable/tempered.h"

#define RDTS_PARAMETERS(P) P(c, TEMPERED_WEIGHT, "the weight of the jumps") TEMPERED_PARAMETERS(P)
MODEL_PARAMETERS(rdts, RDTS_PARAMETERS);

#if DESCRIBING

DESCRIBE(rdts,
         .info.summary =
             "the rapidly decreasing tempered stable process, with no drift added and not centred",
         .info.formula =
             "jumps of density c |x|^(-1-alpha) exp(-(lambda x)^2 / 2), with a lambda for "
             "each sign; E X = t c 2^(-(1+alpha)/2) Gamma((1-alpha)/2) "
             "(lambda+^(alpha-1) - lambda-^(alpha-1)), or its limit at alpha = 1",
         .info.scheme = "the large jumps, and a remainder with three cumulants of the small ones",
         .info.bias = TEMPERED_BIAS, COMPONENTS("x"), .needs.has_draws = true);

#else

typedef tempered_process rdts_state;

MODEL_START(rdts)
{
    tempered_process_start(s, GAUSSIAN_TEMPERING, p->alpha, p->c, p->c, p->lambda_plus,
                           p->lambda_minus, in->dt);
    out[0] = s->x.high;
}

MODEL_DRAW(rdts)
{
    return tempered_process_draw(s, GAUSSIAN_TEMPERING, &in->random);
}

MODEL_STEP(rdts)
{
    long_sum_add(&s->x, EVERY_LANE, DRAWN(rdts).re);
    out[0] = s->x.high;
}

#endif
