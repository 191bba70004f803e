/* Exact tempered stable variates S, with E e^(-sS) = exp(-mass ((1 + s)^alpha - 1)), for
 * 0 < alpha < 1 and any positive mass, in a bounded mean number of tries.
 *
 * Under a mass of 1, a stable variate is kept with the chance e^-S. From there, the two variables
 * of Kanter's formula are drawn already tilted, after Qu, Dassios and Zhao (2021). With z(u) as in
 * stable.h, k = (1 - alpha) mass, P = alpha mass y, Q = k w and y^alpha w^(1 - alpha) = 1, S is z
 * P, and (u, ln Q) has a density in proportion to z e^(-(z - 1) (P + Q)) * P^(alpha mass) e^-P *
 * Q^(k + 1) e^-Q. As P + Q >= mass, the first factor is under exp(-(mass - 1) alpha (1 - alpha) u^2
 * / 2). Of the other two, the narrower is drawn as a gamma variate, and the wider is bounded by its
 * peak. */
#ifndef HST_NUMERIC_PORTABLE_TEMPERED_STABLE_H
#define HST_NUMERIC_PORTABLE_TEMPERED_STABLE_H

#include "numeric/portable/gamma.h"
#include "numeric/portable/stable.h"

INLINE lanes tempered_from_stable(draws *random, mask wanted, lanes alpha, lanes mass)
{
    lanes kept = vsplat(0);
    for (mask pending = wanted; vany(pending);) {
        philox_block bits = draw_words(random, pending);
        lanes found = positive_stable_log_from(random, bits.word[0], bits.word[1], alpha, mass);
        kept = vselect(pending, found, kept);
        pending &= vexp(found + vlog(alpha * mass)) > exponential_from(random, bits.word[2]);
    }
    return kept;
}

/* e^x - 1 - x */
INLINE lanes tempered_shortfall(lanes x)
{
    lanes excess = vexpm1(x);
    return vselect(vabs(x) < REAL(0.1), -log_remainder(excess, 1), excess - x);
}

INLINE lanes tempered_from_gamma(draws *random, mask wanted, lanes alpha, lanes mass)
{
    mask draws_p = alpha < REAL(0.5);
    lanes p_shape = alpha * mass;
    lanes k = (1 - alpha) * mass;
    lanes odds = alpha / (1 - alpha);
    lanes log_peak = vlog1p(1 / k);
    /* The bound on u, in half turns. Where it is nearly flat, a uniform is the better proposal. */
    lanes precision = (PI * PI) * (mass - 1) * alpha * (1 - alpha);
    mask is_narrow = precision > PI / 2;
    lanes kept = vsplat(0);
    for (mask pending = wanted; vany(pending);) {
        lanes drawn = draw_gamma_log_ratio(random, pending, vselect(draws_p, p_shape, k + 1));
        lanes log_w = vselect(draws_p, vmin(-odds * drawn, vsplat(30)), drawn + log_peak);
        lanes log_y = vselect(draws_p, drawn, vmin(-log_w / odds, vsplat(30)));

        philox_block bits = draw_words(random, pending);
        lanes normal = normals_from(random, bits.word[0], bits.word[1]).re;
        lanes uniform = uniform_from(random, bits.word[2]);
        lanes angle = vselect(is_narrow, vabs(normal) / vsqrt(precision), 1 - uniform);
        lanes gap = vselect(is_narrow, 1 - angle, uniform);
        lanes log_z = stable_log_zolotarev(alpha, angle, gap);

        lanes sum = p_shape * vexp(log_y) + k * vexp(log_w);
        lanes cost = vexpm1(log_z) * sum - log_z -
                     vselect(is_narrow, normal * normal / 2, vsplat(0)) +
                     vselect(draws_p, k + 1, p_shape) *
                         tempered_shortfall(vselect(draws_p, log_w - log_peak, log_y));
        kept = vselect(pending, log_z + log_y, kept);
        pending &= (gap <= 0) | (cost > exponential_from(random, bits.word[3]));
    }
    return kept;
}

/* Gives ln(S / E S), from which both S and S - E S keep their digits. E S is alpha mass. */
ROUTINE lanes draw_tempered_stable_log(draws *random, mask wanted, lanes alpha, lanes mass)
{
    mask is_light = mass < 1;
    lanes found = vsplat(0);
    if (vany(wanted & is_light))
        found = tempered_from_stable(random, wanted & is_light, alpha, mass);
    if (vany(wanted & vnot(is_light)))
        found = vselect(is_light, found,
                        tempered_from_gamma(random, wanted & vnot(is_light), alpha, mass));
    return found;
}

#endif
