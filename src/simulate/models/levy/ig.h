/* The inverse Gaussian process, of mean delta t / gamma and variance delta t / gamma^3. */
#define IG_PARAMETERS(P)                                                          \
    P(delta, NUMBER(1, BETWEEN(1e-9, 1e9)), "the speed at which the level rises") \
    P(gamma, NUMBER(1, BETWEEN(1e-9, 1e9)), "the drift towards it: E X = delta t / gamma")
MODEL_PARAMETERS(ig, IG_PARAMETERS);

#if DESCRIBING

DESCRIBE(ig, .info.summary = "the inverse Gaussian process, which only rises",
         .info.formula = "X(t) = the first time s at which gamma s + W(s) = delta t",
         .info.scheme = "inverse Gaussian steps", .info.exact = true, COMPONENTS("x"),
         .needs.has_draws = true);

#else

#include "numeric/portable/inverse_gaussian.h"
#include "numeric/portable/long_sum.h"

typedef struct ig_state {
    long_sum x;
    lanes mean, shape;
} ig_state;

MODEL_START(ig)
{
    s->mean = p->delta * in->dt / p->gamma;
    s->shape = p->delta * in->dt * p->gamma;
    s->x = long_sum_of(vsplat(0));
    out[0] = s->x.high;
}

MODEL_DRAW(ig)
{
    lanes change = s->mean * draw_inverse_gaussian(&in->random, EVERY_LANE, s->shape);
    return vcomplex_of(change, vsplat(0));
}

MODEL_STEP(ig)
{
    long_sum_add(&s->x, EVERY_LANE, DRAWN(ig).re);
    out[0] = s->x.high;
}

#endif
