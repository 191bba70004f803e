/* The compound Poisson process, whose characteristic function is exp(rate t (E e^(iuY) - 1)). */
#include "simulate/noise/portable/jumps.h"

#define COMPOUND_POISSON_PARAMETERS(P) RATE_PARAMETER(P, 10) JUMP_PARAMETERS(P)
MODEL_PARAMETERS(compound_poisson, COMPOUND_POISSON_PARAMETERS);

#if DESCRIBING

static hst_status compound_poisson_check(const void *values, const hst_setup *setup,
                                         hst_error *error)
{
    const compound_poisson_parameters *p = values;
    HST_TRY(check_rate(p->jump_rate, setup, error));
    return check_jumps(p->jump_law, p->jump_mean, p->jump_sd, setup, error);
}

DESCRIBE(compound_poisson, .info.summary = "independent jumps at Poisson times",
         .info.formula = "X(t) = Y[1] + ... + Y[N(t)], with N poisson and Y of jump_law",
         .info.scheme = "event times", .info.exact = true, COMPONENTS("x"), LISTS_TIMES_AND_SIZES,
         .check = compound_poisson_check, .limits = rate_limits);

#else

typedef jump_process compound_poisson_state;

MODEL_START(compound_poisson)
{
    *s = jumps_from(waiting_at_rate(p->jump_rate),
                    jump_sizes_from(p->jump_law, p->jump_mean, p->jump_sd));
    out[0] = vsplat(0);
}

MODEL_STEP(compound_poisson)
{
    jumps_step_summed(s, in, out);
}

#endif
