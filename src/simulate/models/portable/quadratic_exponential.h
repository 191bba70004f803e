/* Andersen's quadratic-exponential variate ("Simple and efficient simulation of the Heston
 * stochastic volatility model", 2008): one that is never negative, has a given mean m and variance
 * xi^2 u, and rises with a normal Z.
 *
 * With psi = xi^2 u / m^2 up to 3/2 it is m + xi D, D = alpha Z + beta (Z^2 - 1). Above, it is 0 or
 * exponential. Working with D lets xi be as small as 0. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_QUADRATIC_EXPONENTIAL_H
#define HST_SIMULATE_MODELS_PORTABLE_QUADRATIC_EXPONENTIAL_H
#if !DESCRIBING

typedef struct qe_variate {
    lanes value;
    lanes excess; /* value - m, before it is rounded */
    /* tilt D - ln E e^(tilt D), whose exponential has the mean 1. Where that expectation is near
     * to diverging, which takes a positive tilt and a long step, a bounded one stands in. */
    lanes martingale;
} qe_variate;

/* ln(1 + x) / 2 - pole / (1 + x). A short step's x is so small that a few terms of each series are
 * right to rounding, and they need no division. */
INLINE lanes qe_short_correction(lanes x, lanes pole)
{
    const int terms = REAL_BITS == 32 ? 4 : 6;
    lanes log_over_x = vsplat(1 / (real)terms);
    lanes inverse = vsplat(1);
    UNROLL
    for (int term = terms - 1; term > 0; term--) {
        log_over_x = 1 / (real)term - x * log_over_x;
        inverse = 1 - x * inverse;
    }
    return x * log_over_x / 2 - pole * inverse;
}

/* weight ln(1 + x) - pole / (1 + x). */
INLINE lanes qe_correction(lanes x, lanes weight, lanes pole)
{
    /* What 1 + x rounds away is the same at each step, and would be a drift in the price. */
    lanes room = 1 + x;
    return weight * (vlog_finite(room) + (x - (room - 1))) - pole / room;
}

/* The work that leads from one variate to the next is kept short, and has one branch: a small
 * batch on a GPU takes as long as that chain. */
INLINE qe_variate qe_draw(lanes mean, lanes unit_variance, lanes xi, lanes tilt, lanes z)
{
    lanes inverse = 1 / vmax(mean, vsplat(TINY));
    lanes psi = vmin(xi * xi * (unit_variance * inverse) * inverse, vsplat(1 / TINY));
    mask is_wide = psi > REAL(1.5);

    /* m sqrt(1 - psi / 2) */
    lanes root = vsqrt(vmax(vfma(mean, mean, xi * xi / -2 * unit_variance), vsplat(0)));
    lanes part = unit_variance / 2 / (vmax(mean, vsplat(TINY)) + root);
    lanes alpha = vsqrt(4 * root * part);
    lanes beta = xi * part;
    lanes deviation = vfma(alpha, z, beta * (z * z - 1));
    lanes excess = vmax(-2 * tilt * beta, vsplat(REAL(-0.999)));
    qe_variate next = {vmax(vfma(xi, deviation, mean), vsplat(0)), xi * deviation,
                       tilt * (deviation + beta)};
    lanes pole = (tilt * alpha) * (tilt * alpha) / 2;
    mask is_long = is_wide | (vabs(excess) > (REAL_BITS == 32 ? REAL(0x1p-6) : REAL(0x1p-9)));
    lanes correction = vsplat(0);
    if (vany(is_long)) {
        lanes size = (psi + 1) / 2;
        lanes rarity = vmax(size * normal_tail(z), vsplat(TINY));
        lanes value = mean * size * vmax(-vlog_finite(rarity), vsplat(0));
        lanes slope = tilt / xi;
        lanes wide_room = vmax(1 - slope * mean * size, vsplat(REAL(0.001)));
        next.value = vselect(is_wide, value, next.value);
        next.excess = vselect(is_wide, value - mean, next.excess);
        next.martingale = vselect(is_wide, slope * value, next.martingale);
        correction = qe_correction(
            vselect(is_wide, vmax(slope * mean / wide_room, vsplat(REAL(-0.999))), excess),
            vselect(is_wide, vsplat(-1), vsplat(REAL(0.5))), vselect(is_wide, vsplat(0), pole));
    }
    next.martingale += vselect(is_long, correction, qe_short_correction(excess, pole));
    return next;
}

#endif
#endif
