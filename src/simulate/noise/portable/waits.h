/* The laws of the wait between two events. Each has the mean m, and k is the shape:
 *
 *   gamma        m G(k) / k
 *   exponential  m E
 *   weibull      m E^(1/k) / Gamma(1 + 1/k)
 *   lognormal    m exp(k Z - k^2 / 2)
 *   pareto       m (k - 1) (e^(E/k) - 1), the second kind (Lomax), for k > 1
 *   uniform      2 m U */
#ifndef HST_SIMULATE_NOISE_PORTABLE_WAITS_H
#define HST_SIMULATE_NOISE_PORTABLE_WAITS_H

#include "simulate/noise/portable/events.h"

enum { WAIT_GAMMA, WAIT_EXPONENTIAL, WAIT_WEIBULL, WAIT_LOGNORMAL, WAIT_PARETO, WAIT_UNIFORM };

#define WAIT_PARAMETERS(P)                                                                    \
    P(wait_law, CHOICE("gamma", "exponential", "weibull", "lognormal", "pareto", "uniform"),  \
      "the law of a wait, the first from time 0; pareto (Lomax) and uniform start at 0")      \
    P(wait_mean, NUMBER(0.1, POSITIVE), "the mean of a wait")                                 \
    P(wait_shape, NUMBER(2, BETWEEN(1e-3, LARGEST)),                                          \
      "the shape of gamma or weibull, the tail index of pareto, or the deviation of the log " \
      "of lognormal")

#define RATE_PARAMETER(P, standard) \
    P(jump_rate, NUMBER(standard, NOT_NEGATIVE), "the mean number of jumps in a unit of time")

#if DESCRIBING

static inline hst_status check_rate(double rate, const hst_setup *setup, hst_error *error)
{
    return check_events(rate * setup->grid.horizon, "jump_rate", setup, error);
}

static inline bool rate_limits(const hst_setup *setup, const hst_model_needs *needs,
                               hst_limit *limits)
{
    (void)needs;
    hst_limit_weigh(limits, setup, "jump_rate", setup->events ? 0 : setup->grid.horizon);
    limits->most = MAX_EVENTS;
    return true;
}

/* A bound on the mean count by time t m. It is Lorden's, t + Var / m^2, or else comes from half of
 * the waits being over their median. */
static inline double renewal_count_bound(int law, double shape, double t)
{
    int sign = 0;
    double variance = law == WAIT_GAMMA ? 1 / shape : 0;
    double median = 0;
    if (law == WAIT_WEIBULL) {
        double log_mean = lgamma_r(1 + 1 / shape, &sign);
        variance = expm1(lgamma_r(1 + 2 / shape, &sign) - 2 * log_mean);
        median = exp(log(M_LN2) / shape - log_mean);
    } else if (law == WAIT_LOGNORMAL) {
        variance = expm1(shape * shape);
        median = exp(-shape * shape / 2);
    } else if (law == WAIT_PARETO) {
        variance = shape > 2 ? shape / (shape - 2) : INFINITY;
        median = (shape - 1) * expm1(M_LN2 / shape);
    }
    return fmin(t + variance, 2 * (t / median + 1));
}

static inline hst_status check_waits(double law, double mean, double shape, const hst_setup *setup,
                                     hst_error *error)
{
    if (law == WAIT_PARETO && shape < 1.001)
        return HST_FAIL(error, HST_INVALID,
                        "wait_shape is %g; for pareto waits to have a mean it must be at least "
                        "1.001",
                        shape);
    return check_events(renewal_count_bound((int)law, shape, setup->grid.horizon / mean),
                        "wait_mean and wait_shape", setup, error);
}

#else

#include "numeric/portable/gamma.h"

typedef struct waiting {
    lanes mean;
    lanes shape;
    lanes log_excess; /* subtracted from ln of a weibull or lognormal wait, to give that mean */
    int law;
} waiting;

INLINE waiting waiting_at_rate(lanes rate)
{
    waiting waits = {1 / vabs(rate), vsplat(1), vsplat(0), WAIT_EXPONENTIAL};
    return waits;
}

INLINE waiting waiting_from(lanes law, lanes mean, lanes shape)
{
    waiting waits = {mean, shape, shape * shape / 2, (int)first_lane(law)};
    if (waits.law == WAIT_WEIBULL)
        waits.log_excess = vlgamma(1 + 1 / shape);
    return waits;
}

/* In units of the mean. */
INLINE lanes draw_unit_wait(const waiting *waits, event_draws *event, mask due)
{
    const words *bits = event->bits.word;
    if (waits->law == WAIT_GAMMA)
        return draw_gamma(&event->random, due, waits->shape) / waits->shape;
    if (waits->law == WAIT_UNIFORM)
        return 2 * uniform_from(&event->random, bits[0]);
    if (waits->law == WAIT_LOGNORMAL)
        return vexp(waits->shape * normals_from(&event->random, bits[0], bits[1]).re -
                    waits->log_excess);
    lanes e = exponential_from(&event->random, bits[0]);
    if (waits->law == WAIT_WEIBULL)
        return vexp(vlog_finite(e) / waits->shape - waits->log_excess);
    if (waits->law == WAIT_PARETO)
        return (waits->shape - 1) * vexpm1(e / waits->shape);
    return e;
}

ROUTINE lanes draw_wait(const waiting *waits, event_draws *event, mask due)
{
    return waits->mean * draw_unit_wait(waits, event, due);
}

/* Events that are only counted. */
typedef struct arrivals {
    event_clock events;
    waiting waits;
} arrivals;

INLINE arrivals arrivals_from(waiting waits)
{
    arrivals process = {events_at_start(), waits};
    return process;
}

/* Gives the count, or in a list the time. */
INLINE lanes arrivals_step(arrivals *process, const step_input *in)
{
    for (mask due = events_open(&process->events, in); vany(due);) {
        event_draws event = events_take(&process->events, in, due);
        lanes wait = draw_wait(&process->waits, &event, due);
        due = events_schedule(&process->events, in, due, wait, vsplat(0));
    }
    return events_count_or_time(&process->events, in);
}

#endif
#endif
