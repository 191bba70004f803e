/* Hawkes's self-exciting process (1971) with an exponential kernel, from an empty past. It need not
 * be stationary: alpha may pass beta.
 *
 * As in Dassios and Zhao (2013), a wait is the shorter of two. One is exponential at the rate mu.
 * The other is when the excitation x, whose integral is x (1 - e^(-beta t)) / beta, has used up a
 * unit exponential, which may be never. The clock's total is x just after the latest event. */
#include "simulate/noise/portable/events.h"

#define HAWKES_PARAMETERS(P)                                                          \
    P(mu, NUMBER(5, NOT_NEGATIVE), "the intensity with no past events, as at time 0") \
    P(alpha, NUMBER(5, NOT_NEGATIVE),                                                 \
      "what an event adds to the intensity; alpha / beta is the branching ratio")     \
    P(beta, NUMBER(10, NOT_NEGATIVE), "the rate at which that decays")
MODEL_PARAMETERS(hawkes, HAWKES_PARAMETERS);

#if DESCRIBING

/* The integral of e^(-rate s) from 0 to t. */
static double hawkes_span(double rate, double t)
{
    return rate * t == 0 ? t : -expm1(-rate * t) / rate;
}

/* Near or past the critical point a rare cluster is far larger than the mean, so one counts too. */
static hst_status hawkes_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const hawkes_parameters *p = values;
    if (p->mu == 0)
        return HST_OK;
    double t = setup->grid.horizon;
    double decay = p->beta - p->alpha;
    double span = hawkes_span(decay, t);
    double integral = fabs(decay * t) < 1e-6 ? t * t / 2 : (t - span) / decay;
    double mean = p->mu * (t + p->alpha * integral);
    double lasting_cluster = (1 + p->alpha * span) * (1 + p->alpha * hawkes_span(fabs(decay), t));
    return check_events(fmax(mean, lasting_cluster), "mu, alpha and beta", setup, error);
}

DESCRIBE(hawkes, .info.summary = "Hawkes's self-exciting counting process",
         .info.formula = "N(t) counts events of intensity mu + sum of alpha e^(-beta (t - t[i]))",
         .info.scheme = "event times, by inversion (Dassios-Zhao)", .info.exact = true,
         COMPONENTS("n"), LISTS_TIMES, .check = hawkes_check);

#else

typedef event_clock hawkes_state;

INLINE lanes hawkes_wait(const hawkes_parameters *p, lanes excitation, const event_draws *event)
{
    lanes background = exponential_from(&event->random, event->bits.word[0]) / vabs(p->mu);
    lanes undecayed = exponential_from(&event->random, event->bits.word[1]) / excitation;
    lanes used = p->beta * undecayed;
    lanes excited = vselect(used < EPSILON, undecayed, -vlog1p(-used) / p->beta);
    return vmin(vselect((used < 1) & (excited < background), excited, background),
                vsplat(1 / TINY));
}

MODEL_START(hawkes)
{
    *s = events_at_start();
    out[0] = vsplat(0);
}

MODEL_STEP(hawkes)
{
    for (mask due = events_open(s, in); vany(due);) {
        event_draws event = events_take(s, in, due);
        lanes excitation = s->total.high;
        lanes wait = hawkes_wait(p, excitation, &event);
        lanes change = vfma(excitation, vexpm1(-p->beta * wait), p->alpha);
        due = events_schedule(s, in, due, wait, change);
    }
    out[0] = events_count_or_time(s, in);
}

#endif
