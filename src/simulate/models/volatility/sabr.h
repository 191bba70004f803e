/* SABR (Hagan, Kumar, Lesniewski and Woodward, 2002). W1 drives alpha, and F is driven by
 * rho W1 + sqrt(1 - rho^2) W2.
 *
 * A step of F takes W1's part, then W2's as an exact cev step. Both use I, the mean of the integral
 * of alpha^2 given alpha's ends. The integral of alpha dW1 is exactly (alpha' - alpha) / nu. So,
 * with b = 1 - beta, W1's part moves F^b / b by rho times that, less Ito's term, which is
 * beta rho^2 I / 2F^b. F is absorbed with the chance that it touched 0 on the way. Where Ito's term
 * is large, near 0 or on a very long step, W1's part is a cev step too, at the starting alpha. */
#include "simulate/models/portable/cev.h"

#define SABR_PARAMETERS(P)                                                             \
    P(alpha0, NUMBER(0.2, NOT_NEGATIVE), "the volatility at time 0")                   \
    P(beta, NUMBER(0.5, BETWEEN(0, 1)), "the elasticity: under 1, F is absorbed at 0") \
    P(nu, NUMBER(0.4, BETWEEN(0, 100)), "the volatility of volatility")                \
    P(rho, NUMBER(-0.3, CORRELATION), "the correlation of forward and volatility")     \
    P(f0, NUMBER(1, POSITIVE), "the forward at time 0")
MODEL_PARAMETERS(sabr, SABR_PARAMETERS);

#if DESCRIBING

DESCRIBE_REVISION(
    sabr, 2, .info.summary = "the SABR model of a forward price",
    .info.formula = "dF = alpha F^beta dZ, d alpha = nu alpha dW",
    .info.scheme = "exact alpha; F follows alpha's own change for the part that moves with it, "
                   "then takes an exact cev step for the rest",
    .info.bias =
        "none in alpha; order 1 to 2 in prices: at alpha0 0.25, beta 0.3, nu 0.3 and rho -0.8, a "
        "ten-year call at twice the forward is 12% high at 1 step a year and 1.5% at 4",
    COMPONENTS("f", "alpha"), NOISES("w1", "w2"), .needs.normals = 3);

#else

typedef struct sabr_state {
    lanes log_return, log_growth; /* of F and of alpha */
    lanes log_variance;           /* of ln F over the first step */
    lanes bridge;                 /* what alpha's wandering within a step adds to alpha^2 midway */
    lanes reach;                  /* the most that twice Ito's term may be, for F to follow alpha */
} sabr_state;

MODEL_START(sabr)
{
    s->log_return = s->log_growth = vsplat(0);
    s->log_variance = 2 * (finite_logarithm(p->alpha0 * in->root_dt) - (1 - p->beta) * vlog(p->f0));
    lanes deviation = vmin(p->nu * in->root_dt, vsplat(10));
    s->bridge = vexp(vmin(deviation * deviation, vsplat(1)) / 2);
    s->reach = REAL(0.25) * vexp(-2 * deviation);
    out[0] = p->f0;
    out[1] = p->alpha0;
}

/* ln(1 + x) / x, for x > -1. */
INLINE lanes sabr_log_slope(lanes x)
{
    lanes sum = vmax(1 + x, vsplat(TINY));
    return vselect(sum == 1, vsplat(1), vlog_finite(sum) / (sum - 1));
}

/* The chance that F^b touched 0 on its way to `ratio` times its start. F^b is straight in alpha, so
 * that is the chance that ln alpha, a Brownian bridge, touched a level. `scale` is the deviation of
 * that ratio, with the sign of rho, and `deviation` that of ln alpha. */
INLINE lanes sabr_touch_chance(lanes ratio, lanes scale, lanes deviation)
{
    lanes fall = deviation / scale; /* alpha at that level is 1 - fall times its start */
    lanes from = sabr_log_slope(-fall);
    lanes to = ratio / (1 - fall) * sabr_log_slope(ratio * fall / (1 - fall));
    return vselect(fall < 1, vexp(-2 * from * to / (scale * scale)), vsplat(0));
}

/* ln(F' / F) for W1's part. `shared` is rho alpha sqrt(dt) / F^b, `move` is that part's integral of
 * alpha dW1 over F^b, and `clock` is I / (alpha^2 dt). */
INLINE lanes sabr_follow(draws *random, lanes beta, lanes shared, lanes deviation, lanes move,
                         lanes clock)
{
    lanes b = 1 - beta;
    lanes variance = shared * shared * clock;
    /* Ito's term takes F^b at its mean over the step, weighted by alpha^2. */
    lanes midway = vmax(1 + b * (move + shared * deviation - variance / 2) / 2, vsplat(REAL(0.5)));
    lanes change = move - beta * variance / (2 * midway);
    lanes ratio = vfma(b, change, vsplat(1));
    mask is_absorbed = ratio <= 0;
    mask may_touch = (ratio > 0) & (ratio < 20 * b * b * variance);
    if (vany(may_touch)) {
        lanes chance = sabr_touch_chance(ratio, b * shared, deviation);
        is_absorbed |= may_touch & (draw_uniform(random, may_touch) < chance);
    }
    return vselect(is_absorbed, vsplat(LOG_OF_ZERO), change * sabr_log_slope(b * change));
}

MODEL_STEP(sabr)
{
    lanes deviation = p->nu * in->root_dt;
    lanes centred = in->normal[0] - deviation / 2;
    lanes growth = deviation * centred;
    lanes mean_growth = mean_decay(-growth);
    lanes factor = vexp(growth);
    /* I / (alpha^2 dt), by Simpson's rule. */
    lanes clock = (1 + factor * (4 * s->bridge + factor)) / 6;

    lanes b = 1 - p->beta;
    lanes log_variance = s->log_variance + 2 * (s->log_growth - b * s->log_return);
    lanes shared = p->rho * vsqrt(cev_variance(log_variance));
    mask is_alive = s->log_return > LOG_OF_ZERO;
    shared = vselect(is_alive, shared, vsplat(0));
    lanes change =
        sabr_follow(&in->random, p->beta, shared, deviation, shared * centred * mean_growth, clock);
    mask is_near = p->beta * shared * shared > s->reach;
    if (vany(is_near)) {
        lanes first = vselect(shared < 0, -in->normal[0], in->normal[0]);
        lanes second = draw_normal(&in->random, is_near);
        lanes exact = cev_log_step(&in->random, vselect(is_near, b, vsplat(0)), shared * shared,
                                   first, second);
        change = vselect(is_near, exact, change);
    }

    lanes share = (1 - p->rho) * (1 + p->rho) * clock;
    lanes v = cev_variance(log_variance - 2 * b * change + finite_logarithm(share));
    change += cev_log_step(&in->random, b, v, in->normal[1], in->normal[2]);

    s->log_return = vmax(s->log_return + vselect(is_alive, change, vsplat(0)), vsplat(LOG_OF_ZERO));
    s->log_growth += growth;
    out[0] = p->f0 * vexp(s->log_return);
    out[1] = p->alpha0 * vexp(s->log_growth);
}

#endif
