/* CGMY with stochastic volatility (Carr, Geman, Madan and Yor, 2003), in the standardised form of
 * Kim (2021). The clock's step is g (V + V') + theta (dt - 2g), with g = tanh(kappa dt / 2) /
 * kappa: the trapezoid rule for a short step, and still right in the mean for a long one. */
#include "simulate/models/portable/cir.h"
#include "simulate/models/portable/parameters.h"
#include "simulate/noise/portable/tempered.h"

#define SV_CGMY_PARAMETERS(P)                                                    \
    TEMPERED_PARAMETERS(P)                                                       \
    REVERSION_PARAMETERS(P, 1.5, 0.04, NOT_NEGATIVE)                             \
    P(zeta, NUMBER(0.3, BETWEEN(0, 1e3)), "the volatility of variance")          \
    P(rho, NUMBER(-1, ANY), "the loading of X on V, which is not a correlation") \
    P(v0, NUMBER(0.04, NOT_NEGATIVE), "the variance at time 0, when X is rho v0")
MODEL_PARAMETERS(sv_cgmy, SV_CGMY_PARAMETERS);

#if DESCRIBING

/* A step's activity is at most its clock times lambda^2. V may be e^15 times its mean, and the
 * sampler's mass e^17 times the activity in f32. */
static hst_status sv_cgmy_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const sv_cgmy_parameters *p = values;
    double lambda = fmax(1, fmax(p->lambda_plus, p->lambda_minus));
    double activity = fmax(p->v0, p->theta) * setup->dt * lambda * lambda;
    return hst_setup_fits(setup, log1p(activity) + 32, "v0, theta and the lambdas", error);
}

DESCRIBE(sv_cgmy, .info.summary = "CGMY on a stochastic clock",
         .info.formula = "X = Z(int V dt) + rho V, dV = kappa (theta - V) dt + zeta sqrt(V) dW, "
                         "Z a CGMY process centred and scaled to mean 0 and variance t",
         .info.scheme = "exact steps of V, a trapezoid clock, and cgmy's steps on it",
         .info.bias = "none in E X or the law of V; at the defaults the clock moves the "
                      "distribution function of X(1) by at most 0.023 in 1 step and 0.00014 in 16, "
                      "and from alpha = 1 cgmy's bias is added",
         COMPONENTS("x", "v"), .check = sv_cgmy_check);

#else

typedef struct sv_cgmy_state {
    cir_factor variance;
    tempered_sides sides;
    long_sum z;
    lanes end_weight, rest, upward, downward;
} sv_cgmy_state;

MODEL_START(sv_cgmy)
{
    s->variance = cir_factor_from(p->v0, p->kappa * p->theta, p->kappa, p->zeta, in->dt);
    s->end_weight = in->dt * mean_decay(p->kappa * in->dt) / (2 - s->variance.pull);
    s->rest = p->theta * vmax(in->dt - 2 * s->end_weight, vsplat(0));

    tempered_start(&s->sides, EXPONENTIAL_TEMPERING, p->alpha, p->lambda_plus, p->lambda_minus,
                   EVERY_LANE);
    lanes up = vpow(p->lambda_plus, p->alpha);
    lanes down = vpow(p->lambda_minus, p->alpha);
    lanes variance = s->sides.law.second * (up / (p->lambda_plus * p->lambda_plus) +
                                            down / (p->lambda_minus * p->lambda_minus));
    s->upward = up / variance;
    s->downward = down / variance;
    s->z = long_sum_of(vsplat(0));
    out[0] = p->rho * p->v0;
    out[1] = p->v0;
}

MODEL_STEP(sv_cgmy)
{
    lanes before = s->variance.x.high;
    lanes v = cir_factor_step(&s->variance, in);
    lanes span = vfma(s->end_weight, before + v, s->rest);
    tempered_set_activity(&s->sides, EXPONENTIAL_TEMPERING, span * s->upward, span * s->downward);
    long_sum_add(&s->z, EVERY_LANE, tempered_step(&s->sides, EXPONENTIAL_TEMPERING, &in->random));
    out[0] = vfma(p->rho, v, s->z.high);
    out[1] = v;
}

#endif
