/* The gamma process, of mean nu t / b and variance nu t / b^2. */
#define GAMMA_SUB_PARAMETERS(P)                                 \
    P(nu, NUMBER(5, POSITIVE), "the shape over a unit of time") \
    P(b, NUMBER(5, POSITIVE), "the rate: E X = nu t / b")
MODEL_PARAMETERS(gamma_sub, GAMMA_SUB_PARAMETERS);

#if DESCRIBING

DESCRIBE(gamma_sub, .info.summary = "the gamma subordinator, which only rises",
         .info.formula = "X(t) is gamma, of shape nu t and rate b",
         .info.scheme = "gamma steps, drawn in logarithms", .info.exact = true, COMPONENTS("x"),
         .needs.has_draws = true);

#else

#include "numeric/portable/gamma.h"
#include "numeric/portable/long_sum.h"

typedef struct gamma_sub_state {
    long_sum x;
    lanes log_rate;
} gamma_sub_state;

MODEL_START(gamma_sub)
{
    s->log_rate = vlog(p->b);
    s->x = long_sum_of(vsplat(0));
    out[0] = s->x.high;
}

MODEL_DRAW(gamma_sub)
{
    gamma_parts drawn = draw_gamma_parts(&in->random, EVERY_LANE, p->nu * in->dt);
    lanes change = vmax(drawn.scaled, vsplat(0)) * vexp(drawn.log_factor - s->log_rate);
    return vcomplex_of(change, vsplat(0));
}

MODEL_STEP(gamma_sub)
{
    long_sum_add(&s->x, EVERY_LANE, DRAWN(gamma_sub).re);
    out[0] = s->x.high;
}

#endif
