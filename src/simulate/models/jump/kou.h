/* Kou's jump diffusion (2002): gbm whose logarithm jumps up or down by an exponential. The price
 * has a mean for eta1 > 1, and E e^Y - 1 = p / (eta1 - 1) - (1 - p) / (eta2 + 1). */
#include "simulate/models/portable/parameters.h"
#include "simulate/noise/portable/waits.h"

#define KOU_PARAMETERS(P)                                                             \
    SIGMA_PARAMETER(P, 0.2)                                                           \
    RATE_PARAMETER(P, 1)                                                              \
    P(p, NUMBER(0.4, BETWEEN(0, 1)), "the chance that a jump is up")                  \
    P(eta1, NUMBER(10, BETWEEN(1.001, LARGEST)), "1 / the mean of a jump up in ln S") \
    P(eta2, NUMBER(5, POSITIVE), "1 / the mean of a jump down in ln S")               \
    PRICE_PARAMETERS(P)
MODEL_PARAMETERS(kou, KOU_PARAMETERS);

#if DESCRIBING

static hst_status kou_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const kou_parameters *p = values;
    HST_TRY(check_rate(p->jump_rate, setup, error));
    return check_price(p->s0, p->mu, setup, error);
}

DESCRIBE(kou, .info.summary = "Kou's price with two-sided exponential jumps",
         .info.formula = "dS / S = (mu - jump_rate (E e^Y - 1)) dt + sigma dW + (e^Y - 1) dN, "
                         "with Y = Exp(eta1) at the chance p, else -Exp(eta2)",
         .info.scheme = "Gaussian steps of ln S, and event times; a listed size is Y",
         .info.exact = true, COMPONENTS("s"), NOISES("w"), .needs.normals = 1,
         LISTS_TIMES_AND_SIZES, .check = kou_check, .limits = rate_limits);

#else

typedef struct kou_state {
    event_clock events;
    waiting waits;
    lanes drift, diffusion;
} kou_state;

MODEL_START(kou)
{
    lanes mean_return = p->p / (p->eta1 - 1) - (1 - p->p) / (p->eta2 + 1);
    s->events = events_at_start();
    s->waits = waiting_at_rate(p->jump_rate);
    s->drift = p->mu - p->sigma * p->sigma / 2 - p->jump_rate * mean_return;
    s->diffusion = vsplat(0);
    out[0] = p->s0;
}

MODEL_STEP(kou)
{
    for (mask due = events_open(&s->events, in); vany(due);) {
        event_draws event = events_take(&s->events, in, due);
        mask is_up = uniform_from(&event.random, event.bits.word[3]) < p->p;
        lanes size =
            exponential_from(&event.random, event.bits.word[2]) / vselect(is_up, p->eta1, -p->eta2);
        due = events_schedule(&s->events, in, due, draw_wait(&s->waits, &event, due), size);
    }
    if (events_list(&s->events, in, out))
        return;
    s->diffusion += p->sigma * in->root_dt * in->normal[0];
    out[0] = p->s0 * vexp(events_total_with_drift(&s->events, s->drift) + s->diffusion);
}

#endif
