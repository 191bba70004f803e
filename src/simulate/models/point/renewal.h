/* The ordinary renewal process: the count of events with independent waits of one law. */
#include "simulate/noise/portable/waits.h"

MODEL_PARAMETERS(renewal, WAIT_PARAMETERS);

#if DESCRIBING

static hst_status renewal_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const renewal_parameters *p = values;
    return check_waits(p->wait_law, p->wait_mean, p->wait_shape, setup, error);
}

DESCRIBE(renewal, .info.summary = "a renewal counting process",
         .info.formula = "N(t) counts the events up to t, with independent waits of wait_law",
         .info.scheme = "event times", .info.exact = true, COMPONENTS("n"), LISTS_TIMES,
         .check = renewal_check);

#else

typedef arrivals renewal_state;

MODEL_START(renewal)
{
    *s = arrivals_from(waiting_from(p->wait_law, p->wait_mean, p->wait_shape));
    out[0] = vsplat(0);
}

MODEL_STEP(renewal)
{
    out[0] = arrivals_step(s, in);
}

#endif
