/* An Ornstein-Uhlenbeck process driven by rl_fbm. Each step is solved exactly with the noise spread
 * evenly over it. */
#include "simulate/models/portable/parameters.h"
#include "simulate/models/portable/reverting.h"
#include "simulate/noise/portable/volterra.h"

#define RL_FOU_PARAMETERS(P)                                 \
    ROUGH_HURST_PARAMETER(P, 0.1)                            \
    REVERSION_PARAMETERS(P, 1, 0, ANY)                       \
    P(nu, NUMBER(1, NOT_NEGATIVE), "the scale of the noise") \
    P(x0, NUMBER(0, ANY), "the value at time 0")
MODEL_PARAMETERS(rl_fou, RL_FOU_PARAMETERS);

#if DESCRIBING

DESCRIBE(rl_fou, .info.summary = "the Ornstein-Uhlenbeck process driven by rl_fbm",
         .info.formula = "dX = kappa (theta - X) dt + nu dB, "
                         "B = int (t-s)^(H-1/2) dW / Gamma(H + 1/2)",
         .info.scheme = "an exponential integrator on the hybrid scheme's B",
         .info.bias = "none in the mean; order 2H in the variance, which is 0.3% low at time 1 "
                      "after 64 steps with the defaults",
         COMPONENTS("x"), NOISES("w", "rest"), .needs.normals = 2, .needs.is_short = true,
         .prepare = volterra_prepare, AFFINE(3, 2));

#else

typedef struct rl_fou_state {
    rough_noise noise;
    reverting process;
    lanes last_noise;
} rl_fou_state;

MODEL_START(rl_fou)
{
    lanes weight = p->nu * reverting_weight(p->kappa, in->dt);
    rough_noise_start(&s->noise, in, p->hurst, weight * liouville_scale(p->hurst));
    s->process = reverting_from(p->x0, p->kappa, p->theta, in->dt);
    s->last_noise = vsplat(0);
    out[0] = p->x0;
}

MODEL_STEP(rl_fou)
{
    lanes noise = rough_noise_step(&s->noise, in, in->normal[0], in->normal[1]);
    out[0] = reverting_step(&s->process, in, noise - s->last_noise);
    s->last_noise = noise;
}

MODEL_SCAN(rl_fou)
{
    volterra_scan(&s->noise.history, in->order, scan);
    scan_scaled(scan, 1, &s->last_noise, vsplat(0));
    reverting_scan(&s->process, 2, scan);
}

#endif
