/* Two independent square-root factors and a shift: the CIR2++ model of Brigo and Mercurio (2006).
 * A factor's integral over a step is g (X + X') + theta (dt - 2g), with g = tanh(kappa dt / 2) /
 * kappa: the trapezoid rule for a short step, and still right in the mean for a long one. */
#include "simulate/models/portable/cir.h"
#include "simulate/models/portable/rate_curve.h"

#define CIR_2F_FACTOR(P, i, speed, scale)                                           \
    P(kappa##i, NUMBER(speed, NOT_NEGATIVE), "the speed of mean reversion of X" #i) \
    P(theta##i, NUMBER(0.02, NOT_NEGATIVE), "the level that X" #i " reverts to")    \
    P(sigma##i, NUMBER(scale, NOT_NEGATIVE), "the scale of X" #i "'s noise")        \
    P(x0##i, NUMBER(0.015, NOT_NEGATIVE), "X" #i " at time 0")
#define CIR_2F_PARAMETERS(P)    \
    CIR_2F_FACTOR(P, 1, 1, 0.1) \
    CIR_2F_FACTOR(P, 2, 0.1, 0.05) P(shift, CURVE(0, ANY), "what is added to the factors")
MODEL_PARAMETERS(cir_2f, CIR_2F_PARAMETERS);

#if DESCRIBING

static hst_status cir_2f_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                                 hst_error *error)
{
    (void)values;
    return rate_curve_tabulate(setup, "shift", 0, needs, error);
}

DESCRIBE(cir_2f, .info.summary = "the two-factor Cox-Ingersoll-Ross short rate, with a shift",
         .info.formula = "r = X1 + X2 + shift(t), dXi = kappai (thetai - Xi) dt + "
                         "sigmai sqrt(Xi) dWi; the discount is exp(-integral)",
         .info.scheme = "exact noncentral chi-square steps, and a trapezoid rule for the integral",
         .info.bias = "none in r, the factors or the integral's mean; order 2 in the integral's "
                      "variance, which is 2.4% low at time 1 after 4 steps with the defaults",
         COMPONENTS("r", "integral", "x1", "x2"), .prepare = cir_2f_prepare);

#else

typedef struct cir_2f_state {
    cir_factor first, second;
    lanes first_weight, second_weight, inflow;
    long_sum integral;
} cir_2f_state;

INLINE lanes cir_2f_weight(lanes kappa, real dt)
{
    lanes span = dt * mean_decay(kappa * dt);
    return span / (2 - kappa * span);
}

MODEL_START(cir_2f)
{
    s->first = cir_factor_from(p->x01, p->kappa1 * p->theta1, p->kappa1, p->sigma1, in->dt);
    s->second = cir_factor_from(p->x02, p->kappa2 * p->theta2, p->kappa2, p->sigma2, in->dt);
    s->first_weight = cir_2f_weight(p->kappa1, in->dt);
    s->second_weight = cir_2f_weight(p->kappa2, in->dt);
    s->inflow =
        p->theta1 * (in->dt - 2 * s->first_weight) + p->theta2 * (in->dt - 2 * s->second_weight);
    s->integral = long_sum_of(vsplat(0));
    out[0] = p->x01 + p->x02 + p->shift * table_at(in, 0);
    out[1] = vsplat(0);
    out[2] = p->x01;
    out[3] = p->x02;
}

MODEL_STEP(cir_2f)
{
    lanes before = s->first_weight * s->first.x.high + s->second_weight * s->second.x.high;
    lanes first = cir_factor_step(&s->first, in);
    lanes second = cir_factor_step(&s->second, in);
    accumulate(in, &s->integral,
               before + s->first_weight * first + s->second_weight * second + s->inflow);
    out[0] = first + second + p->shift * rate_curve_level(in);
    out[1] = s->integral.high + p->shift * rate_curve_integral(in);
    out[2] = first;
    out[3] = second;
}

#endif
