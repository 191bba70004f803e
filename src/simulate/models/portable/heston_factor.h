/* One Heston variance, and what it adds to a log price whose mean it leaves alone.
 *
 * V takes a quadratic-exponential step to V'. Its integral over the step is g (V + V') +
 * theta (dt - 2g), with g = tanh(kappa dt / 2) / kappa: the trapezoid rule for a short step, and
 * still right in the mean for a long one. The integral of sqrt(V) dW is then (1 + kappa g) D, plus
 * a rest that joins the price's own normal. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_HESTON_FACTOR_H
#define HST_SIMULATE_MODELS_PORTABLE_HESTON_FACTOR_H

#include "simulate/models/portable/parameters.h"

#define HESTON_PARAMETERS(P)                                                   \
    REVERSION_PARAMETERS(P, 1.5, 0.04, NOT_NEGATIVE)                           \
    P(xi, NUMBER(0.5, BETWEEN(0, 1e3)), "the volatility of variance")          \
    P(rho, NUMBER(-0.7, CORRELATION), "the correlation of price and variance") \
    P(v0, NUMBER(0.04, NOT_NEGATIVE), "the variance at time 0")

#if !DESCRIBING

#include "simulate/models/portable/accumulate.h"
#include "simulate/models/portable/quadratic_exponential.h"

/* A quantity that is linear in the variance at a step's start. */
typedef struct linear {
    lanes slope, intercept;
} linear;

INLINE lanes linear_at(linear form, lanes v)
{
    return vfma(form.slope, v, form.intercept);
}

typedef struct heston_factor {
    long_sum v;
    lanes xi, tilt, end_weight;
    linear change, unit_variance, price_variance;
} heston_factor;

INLINE heston_factor heston_factor_from(lanes kappa, lanes theta, lanes xi, lanes rho, lanes v0,
                                        real dt)
{
    lanes span = dt * mean_decay(kappa * dt);
    lanes pull = vmin(kappa * span, vsplat(1));
    lanes g = span / (2 - pull);
    lanes gain = 1 + kappa * g;
    lanes apart = (1 - rho) * (1 + rho);
    heston_factor factor = {long_sum_of(v0),
                            xi,
                            rho * (gain - rho * g * xi / 2),
                            apart * g,
                            {-pull, theta * pull},
                            {span * (1 - pull), theta * span * pull / 2},
                            {vsplat(0), vsplat(0)}};
    /* The rest's variance is E of the integral of V, less gain^2 Var D. */
    lanes rest_slope = g * pull * pull / (2 - pull);
    lanes rest_intercept = theta * (dt - span) - gain * gain * factor.unit_variance.intercept;
    factor.price_variance.slope = apart * g + rho * rho * rest_slope;
    factor.price_variance.intercept =
        vmax(apart * theta * (dt - 2 * g) + rho * rho * rest_intercept, vsplat(0));
    return factor;
}

/* Moves the variance by the first normal, and gives the step of the log price. */
INLINE lanes heston_factor_step(heston_factor *factor, const step_input *in, lanes variance_normal,
                                lanes price_normal)
{
    lanes v = factor->v.high;
    lanes drift = linear_at(factor->change, v);
    qe_variate next = qe_draw(v + drift, linear_at(factor->unit_variance, v), factor->xi,
                              factor->tilt, variance_normal);
    lanes variance = vfma(factor->end_weight, next.value, linear_at(factor->price_variance, v));
    accumulate_positive(in, &factor->v, drift + next.excess, next.value);
    return vfma(vsqrt(variance), price_normal, next.martingale - variance / 2);
}

#endif
#endif
