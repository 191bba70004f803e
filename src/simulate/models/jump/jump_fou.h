/* The fractional Ornstein-Uhlenbeck process with compound Poisson jumps, not compensated. */
#include "simulate/models/portable/jumping_fou.h"

#define JUMP_FOU_PARAMETERS(P) JUMPING_FOU_PARAMETERS(P) RATE_PARAMETER(P, 1) JUMP_PARAMETERS(P)
MODEL_PARAMETERS(jump_fou, JUMP_FOU_PARAMETERS);

#if DESCRIBING

static hst_status jump_fou_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const jump_fou_parameters *p = values;
    HST_TRY(check_rate(p->jump_rate, setup, error));
    return check_jumps(p->jump_law, p->jump_mean, p->jump_sd, setup, error);
}

DESCRIBE(jump_fou, .info.summary = "fou with jumps at Poisson times",
         .info.formula =
             "dX = kappa (theta - X) dt + sigma dB^H + Y dN, with N poisson and Y of jump_law",
         .info.scheme = JUMPING_FOU_SCHEME, .info.bias = JUMPING_FOU_BIAS, COMPONENTS("x"),
         NOISES("w"), FRACTIONAL(1), LISTS_TIMES_AND_SIZES, .check = jump_fou_check,
         .limits = rate_limits);

#else

typedef jumping_fou jump_fou_state;

MODEL_START(jump_fou)
{
    jump_process jumps = jumps_from(waiting_at_rate(p->jump_rate),
                                    jump_sizes_from(p->jump_law, p->jump_mean, p->jump_sd));
    *s = jumping_fou_from(jumps, p->x0, p->kappa, p->theta, p->sigma, in->dt);
    out[0] = p->x0;
}

MODEL_STEP(jump_fou)
{
    jumping_fou_step(s, in, out);
}

#endif
