/* The process of Carr, Geman, Madan and Yor (2002), whose jumps have the density
 * c e^(-m x) x^(-1 - y) upwards, and the same with g for m downwards. */
#include "simulate/noise/portable/tempered.h"

#define CGMY_PARAMETERS(P)                                              \
    P(c, TEMPERED_WEIGHT, "the weight of the jumps")                    \
    P(g, TEMPERED_RATE(5), "the rate at which downward jumps thin out") \
    P(m, TEMPERED_RATE(10), "the same for upward jumps")                \
    P(y, TEMPERED_INDEX,                                                \
      "the index of the small jumps: finite variation below 1; the formula's limit at 0 and 1")
MODEL_PARAMETERS(cgmy, CGMY_PARAMETERS);

#if DESCRIBING

DESCRIBE(cgmy, .info.summary = "the CGMY process, with no drift added and not centred",
         .info.formula = "ln E e^(iuX) = t c Gamma(-y) ((m - iu)^y - m^y + (g + iu)^y - g^y)",
         .info.scheme = "for y < 1, exact tempered stable steps up and down; from 1, the large "
                        "jumps and a remainder with three cumulants of the small ones",
         .info.bias = "none for y < 1; from 1, " TEMPERED_BIAS, COMPONENTS("x"),
         .needs.has_draws = true);

#else

typedef tempered_process cgmy_state;

MODEL_START(cgmy)
{
    tempered_process_start(s, EXPONENTIAL_TEMPERING, p->y, p->c, p->c, p->m, p->g, in->dt);
    out[0] = s->x.high;
}

MODEL_DRAW(cgmy)
{
    return tempered_process_draw(s, EXPONENTIAL_TEMPERING, &in->random);
}

MODEL_STEP(cgmy)
{
    long_sum_add(&s->x, EVERY_LANE, DRAWN(cgmy).re);
    out[0] = s->x.high;
}

#endif
