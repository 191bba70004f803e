/* The stable subordinator, which has no mean. */
#define STABLE_SUB_PARAMETERS(P)                                                          \
    P(alpha, NUMBER(0.7, BETWEEN(0.01, 0.9999)), "the index: P(X > x) falls as x^-alpha") \
    P(c, NUMBER(1, POSITIVE), "the weight of the jumps")
MODEL_PARAMETERS(stable_sub, STABLE_SUB_PARAMETERS);

#if DESCRIBING

/* P(X > x) is about c t x^-alpha at most, and must be under e^-23, or 1e-10, at an overflow. */
static hst_status stable_sub_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const stable_sub_parameters *p = values;
    double log_size = (log(p->c * setup->grid.horizon) + 23) / p->alpha;
    return hst_setup_fits(setup, log_size, "a small alpha or a large c", error);
}

DESCRIBE(stable_sub, .info.summary = "the stable subordinator, which only rises",
         .info.formula = "E e^(-uX) = exp(-c t u^alpha)", .info.scheme = "stable steps (Kanter)",
         .info.exact = true, COMPONENTS("x"), .check = stable_sub_check, .limits = hst_no_limits,
         .needs.has_draws = true);

#else

#include "numeric/portable/long_sum.h"
#include "numeric/portable/stable.h"

typedef struct stable_sub_state {
    long_sum x;
    lanes mass, log_unit;
} stable_sub_state;

MODEL_START(stable_sub)
{
    s->mass = p->c * in->dt;
    s->log_unit = vlog(p->alpha * s->mass);
    s->x = long_sum_of(vsplat(0));
    out[0] = s->x.high;
}

MODEL_DRAW(stable_sub)
{
    philox_block bits = draw_words(&in->random, EVERY_LANE);
    lanes change = vexp(s->log_unit + positive_stable_log_from(&in->random, bits.word[0],
                                                               bits.word[1], p->alpha, s->mass));
    return vcomplex_of(change, vsplat(0));
}

MODEL_STEP(stable_sub)
{
    long_sum_add(&s->x, EVERY_LANE, DRAWN(stable_sub).re);
    out[0] = s->x.high;
}

#endif
