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
    lanes kept = spread(0);
    for (mask pending = wanted; any_lane(pending);) {
        philox_block bits = draw_words(random, pending);
        lanes found = positive_stable_log_from(random, bits.word[0], bits.word[1], alpha, mass);
        kept = choose(pending, found, kept);
        pending &=
            exponential(found + logarithm(alpha * mass)) > exponential_from(random, bits.word[2]);
    }
    return kept;
}

/* e^x - 1 - x */
INLINE lanes tempered_shortfall(lanes x)
{
    lanes excess = exp_less_one(x);
    return choose(magnitude(x) < REAL(0.1), -log_remainder(excess, 1), excess - x);
}

INLINE lanes tempered_from_gamma(draws *random, mask wanted, lanes alpha, lanes mass)
{
    mask draws_p = alpha < REAL(0.5);
    lanes p_shape = alpha * mass;
    lanes k = (1 - alpha) * mass;
    lanes odds = alpha / (1 - alpha);
    lanes log_peak = log_one_plus(1 / k);
    /* The bound on u, in half turns. Where it is nearly flat, a uniform is the better proposal. */
    lanes precision = (PI * PI) * (mass - 1) * alpha * (1 - alpha);
    mask is_narrow = precision > PI / 2;
    lanes kept = spread(0);
    for (mask pending = wanted; any_lane(pending);) {
        lanes drawn = draw_gamma_log_ratio(random, pending, choose(draws_p, p_shape, k + 1));
        lanes log_w = choose(draws_p, smaller(-odds * drawn, spread(30)), drawn + log_peak);
        lanes log_y = choose(draws_p, drawn, smaller(-log_w / odds, spread(30)));

        philox_block bits = draw_words(random, pending);
        lanes normal = normals_from(random, bits.word[0], bits.word[1]).re;
        lanes uniform = uniform_from(random, bits.word[2]);
        lanes angle = choose(is_narrow, magnitude(normal) / square_root(precision), 1 - uniform);
        lanes gap = choose(is_narrow, 1 - angle, uniform);
        lanes log_z = stable_log_zolotarev(alpha, angle, gap);

        lanes sum = p_shape * exponential(log_y) + k * exponential(log_w);
        lanes cost = exp_less_one(log_z) * sum - log_z -
                     choose(is_narrow, normal * normal / 2, spread(0)) +
                     choose(draws_p, k + 1, p_shape) *
                         tempered_shortfall(choose(draws_p, log_w - log_peak, log_y));
        kept = choose(pending, log_z + log_y, kept);
        pending &= (gap <= 0) | (cost > exponential_from(random, bits.word[3]));
    }
    return kept;
}

/* Gives ln(S / E S), from which both S and S - E S keep their digits. E S is alpha mass. */
ROUTINE lanes draw_tempered_stable_log(draws *random, mask wanted, lanes alpha, lanes mass)
{
    mask is_light = mass < 1;
    lanes found = spread(0);
    if (any_lane(wanted & is_light))
        found = tempered_from_stable(random, wanted & is_light, alpha, mass);
    if (any_lane(wanted & unless(is_light)))
        found = choose(is_light, found,
                       tempered_from_gamma(random, wanted & unless(is_light), alpha, mass));
    return found;
}

#endif
