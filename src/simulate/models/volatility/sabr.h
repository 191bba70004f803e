/* SABR (Hagan, Kumar, Lesniewski and Woodward, 2002). W1 drives alpha, and F is driven by
 * rho W1 + sqrt(1 - rho^2) W2.
 *
 * F first takes W1's part as a lognormal step at its local volatility, then W2's as an exact cev
 * step over the trapezoid rule's integral of alpha^2. Each part leaves F's mean alone. */
#include "simulate/models/portable/cev.h"

#define SABR_PARAMETERS(P)                                                             \
    P(alpha0, NUMBER(0.2, NOT_NEGATIVE), "the volatility at time 0")                   \
    P(beta, NUMBER(0.5, BETWEEN(0, 1)), "the elasticity: under 1, F is absorbed at 0") \
    P(nu, NUMBER(0.4, BETWEEN(0, 100)), "the volatility of volatility")                \
    P(rho, NUMBER(-0.3, CORRELATION), "the correlation of forward and volatility")     \
    P(f0, NUMBER(1, POSITIVE), "the forward at time 0")
MODEL_PARAMETERS(sabr, SABR_PARAMETERS);

#if DESCRIBING

DESCRIBE(sabr, .info.summary = "the SABR model of a forward price",
         .info.formula = "dF = alpha F^beta dZ, d alpha = nu alpha dW",
         .info.scheme = "exact alpha; for F, a lognormal step for the part that moves with alpha, "
                        "then an exact cev step for the rest",
         .info.bias = "none in alpha, and E F stays f0; order 1, or 2 at rho 0: the third moment "
                      "at nu 0.5, rho -0.6 and beta 0 is 8% too small at time 1 after 8 steps",
         COMPONENTS("f", "alpha"), NOISES("w1", "w2"), .needs.normals = 3);

#else

typedef struct sabr_state {
    lanes log_return, log_growth; /* of F and of alpha */
    lanes log_variance;           /* of ln F over the first step */
} sabr_state;

MODEL_START(sabr)
{
    s->log_return = s->log_growth = vsplat(0);
    s->log_variance = 2 * (finite_logarithm(p->alpha0 * in->root_dt) - (1 - p->beta) * vlog(p->f0));
    out[0] = p->f0;
    out[1] = p->alpha0;
}

MODEL_STEP(sabr)
{
    lanes b = 1 - p->beta;
    lanes log_variance = s->log_variance + 2 * (s->log_growth - b * s->log_return);
    lanes shared = p->rho * vsqrt(cev_variance(log_variance));
    lanes change = shared * (in->normal[0] - shared / 2);

    lanes deviation = p->nu * in->root_dt;
    lanes growth = deviation * (in->normal[0] - deviation / 2);
    lanes share = (1 - p->rho) * (1 + p->rho) * (1 + vexp(2 * growth)) / 2;
    lanes v = cev_variance(log_variance - 2 * b * change + finite_logarithm(share));
    change += cev_log_step(&in->random, b, v, in->normal[1], in->normal[2]);

    s->log_return = vmax(s->log_return + change, vsplat(LOG_OF_ZERO));
    s->log_growth += growth;
    out[0] = p->f0 * vexp(s->log_return);
    out[1] = p->alpha0 * vexp(s->log_growth);
}

#endif
