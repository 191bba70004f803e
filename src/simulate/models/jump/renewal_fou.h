/* The fractional Ornstein-Uhlenbeck process with jumps at renewal times, not compensated. */
#include "simulate/models/portable/jumping_fou.h"

#define RENEWAL_FOU_PARAMETERS(P) JUMPING_FOU_PARAMETERS(P) WAIT_PARAMETERS(P) JUMP_PARAMETERS(P)
MODEL_PARAMETERS(renewal_fou, RENEWAL_FOU_PARAMETERS);

#if DESCRIBING

static hst_status renewal_fou_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const renewal_fou_parameters *p = values;
    HST_TRY(check_waits(p->wait_law, p->wait_mean, p->wait_shape, setup, error));
    return check_jumps(p->jump_law, p->jump_mean, p->jump_sd, setup, error);
}

DESCRIBE(renewal_fou, .info.summary = "fou with jumps at renewal times",
         .info.formula =
             "dX = kappa (theta - X) dt + sigma dB^H + Y dN, with N renewal and Y of jump_law",
         .info.scheme = JUMPING_FOU_SCHEME, .info.bias = JUMPING_FOU_BIAS, COMPONENTS("x"),
         NOISES("w"), FRACTIONAL(1), LISTS_TIMES_AND_SIZES, .check = renewal_fou_check);

#else

typedef jumping_fou renewal_fou_state;

MODEL_START(renewal_fou)
{
    jump_process jumps = jumps_from(waiting_from(p->wait_law, p->wait_mean, p->wait_shape),
                                    jump_sizes_from(p->jump_law, p->jump_mean, p->jump_sd));
    *s = jumping_fou_from(jumps, p->x0, p->kappa, p->theta, p->sigma, in->dt);
    out[0] = p->x0;
}

MODEL_STEP(renewal_fou)
{
    jumping_fou_step(s, in, out);
}

#endif
