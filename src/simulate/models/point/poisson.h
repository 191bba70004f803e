/* The Poisson process: the count of events with independent exponential waits. */
#include "simulate/noise/portable/waits.h"

#define POISSON_PARAMETERS(P) RATE_PARAMETER(P, 10)
MODEL_PARAMETERS(poisson, POISSON_PARAMETERS);

#if DESCRIBING

static hst_status poisson_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const poisson_parameters *p = values;
    return check_rate(p->jump_rate, setup, error);
}

DESCRIBE(
    poisson, .info.summary = "the Poisson counting process",
    .info.formula = "N(t) counts the events up to t, with exponential waits of mean 1 / jump_rate",
    .info.scheme = "event times", .info.exact = true, COMPONENTS("n"), LISTS_TIMES,
    .check = poisson_check, .limits = rate_limits);

#else

typedef arrivals poisson_state;

MODEL_START(poisson)
{
    *s = arrivals_from(waiting_at_rate(p->jump_rate));
    out[0] = vsplat(0);
}

MODEL_STEP(poisson)
{
    out[0] = arrivals_step(s, in);
}

#endif
