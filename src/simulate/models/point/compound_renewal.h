/* The compound renewal process, or continuous-time random walk. */
#include "simulate/noise/portable/jumps.h"

#define COMPOUND_RENEWAL_PARAMETERS(P) WAIT_PARAMETERS(P) JUMP_PARAMETERS(P)
MODEL_PARAMETERS(compound_renewal, COMPOUND_RENEWAL_PARAMETERS);

#if DESCRIBING

static hst_status compound_renewal_check(const void *values, const hst_setup *setup,
                                         hst_error *error)
{
    const compound_renewal_parameters *p = values;
    HST_TRY(check_waits(p->wait_law, p->wait_mean, p->wait_shape, setup, error));
    return check_jumps(p->jump_law, p->jump_mean, p->jump_sd, setup, error);
}

DESCRIBE(compound_renewal, .info.summary = "independent jumps at renewal times",
         .info.formula = "X(t) = Y[1] + ... + Y[N(t)], with N renewal and Y of jump_law",
         .info.scheme = "event times", .info.exact = true, COMPONENTS("x"), LISTS_TIMES_AND_SIZES,
         .check = compound_renewal_check);

#else

typedef jump_process compound_renewal_state;

MODEL_START(compound_renewal)
{
    *s = jumps_from(waiting_from(p->wait_law, p->wait_mean, p->wait_shape),
                    jump_sizes_from(p->jump_law, p->jump_mean, p->jump_sd));
    out[0] = vsplat(0);
}

MODEL_STEP(compound_renewal)
{
    jumps_step_summed(s, in, out);
}

#endif
