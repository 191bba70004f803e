/* A Levy process whose jumps of each sign have the density c |x|^(-1 - alpha) exp(-|lambda x|^p /
 * p).
 *
 * With no drift added, X is the sum of its jumps for alpha < 1. For alpha > 1 that sum diverges,
 * and X has the same characteristic function, continued in alpha. So its mean is always t K (c+
 * lambda+^(alpha - 1) - c- lambda-^(alpha - 1)) / (1 - alpha), with K = p^a Gamma(1 + a) and a = (1
 * - alpha) / p. At alpha = 1 it is t (c- ln lambda- - c+ ln lambda+), which is the limit if the two
 * weights are equal. */
#ifndef HST_SIMULATE_NOISE_PORTABLE_TEMPERED_H
#define HST_SIMULATE_NOISE_PORTABLE_TEMPERED_H

/* With these ranges, no horizon overflows f32. */
#define TEMPERED_WEIGHT NUMBER(1, BETWEEN(0, 1e6))
#define TEMPERED_RATE(standard) NUMBER(standard, BETWEEN(1e-6, 1e6))
#define TEMPERED_INDEX NUMBER(0.5, BETWEEN(0, 1.999))

#define TEMPERED_PARAMETERS(P)                                                   \
    P(lambda_plus, TEMPERED_RATE(10), "the rate at which upward jumps thin out") \
    P(lambda_minus, TEMPERED_RATE(5), "the same for downward jumps")             \
    P(alpha, TEMPERED_INDEX, "the index of the small jumps: finite variation below 1")

#define TEMPERED_BIAS \
    "none in the mean or variance, and at most 0.0005 in the distribution function of a step"

#if !DESCRIBING

#include "numeric/portable/long_sum.h"
#include "numeric/portable/tempered_jumps.h"
#include "numeric/portable/tempered_stable.h"

/* The values of p. */
#define EXPONENTIAL_TEMPERING 1
#define GAUSSIAN_TEMPERING 2

/* The jumps of one sign, in units of 1 / lambda. */
typedef struct tempered_side {
    lanes unit;
    lanes activity; /* c lambda^alpha, times the step's length */
    tempered_cut cut;
} tempered_side;

typedef struct tempered_sides {
    tempered_law law;
    mask is_centred;
    tempered_side side[2];
} tempered_sides;

INLINE mask tempered_is_exact(const tempered_sides *sides, real p)
{
    return sides->law.alpha < (real)(p == EXPONENTIAL_TEMPERING ? 1 : 0);
}

/* An index of 0 is raised by less than rounding, and then needs no case of its own. */
INLINE void tempered_start(tempered_sides *sides, real p, lanes alpha, lanes lambda_plus,
                           lanes lambda_minus, mask is_centred)
{
    sides->law = tempered_law_from(vmax(alpha, vsplat(EPSILON)), p);
    sides->is_centred = is_centred;
    sides->side[0].unit = 1 / lambda_plus;
    sides->side[1].unit = -1 / lambda_minus;
}

INLINE void tempered_set_activity(tempered_sides *sides, real p, lanes upward, lanes downward)
{
    for (int i = 0; i < 2; i++) {
        tempered_side *side = &sides->side[i];
        side->activity = i == 0 ? upward : downward;
        if (vany(vnot(tempered_is_exact(sides, p))))
            side->cut = tempered_cut_from(&sides->law, p, vmax(side->activity, vsplat(TINY)),
                                          sides->is_centred);
    }
}

INLINE lanes tempered_side_step(const tempered_sides *sides, const tempered_side *side, real p,
                                draws *random)
{
    lanes alpha = sides->law.alpha;
    mask is_exact = tempered_is_exact(sides, p);
    mask exact = (side->activity > TINY) & is_exact;
    mask summed = (side->activity > TINY) & vnot(is_exact);
    lanes sum = vsplat(0);
    if (p == EXPONENTIAL_TEMPERING && vany(exact)) {
        lanes mean = side->activity * sides->law.first / (1 - alpha);
        lanes log_ratio = draw_tempered_stable_log(random, exact, alpha, mean / alpha);
        lanes ratio = vselect(sides->is_centred, vexpm1(log_ratio), vexp(log_ratio));
        sum = vselect(exact, mean * ratio, sum);
    }
    if (vany(summed))
        sum = vselect(summed, draw_tempered_jumps(random, summed, alpha, p, &side->cut), sum);
    return side->unit * sum;
}

INLINE lanes tempered_step(const tempered_sides *sides, real p, draws *random)
{
    lanes sum = vsplat(0);
    for (int i = 0; i < 2; i++)
        sum += tempered_side_step(sides, &sides->side[i], p, random);
    return sum;
}

/* The process on a fixed grid, from 0. */
typedef struct tempered_process {
    tempered_sides sides;
    long_sum x;
    lanes drift;
} tempered_process;

/* The mean over K t. The weight that the sides share is taken apart, since its poles cancel. */
INLINE lanes tempered_mean(lanes alpha, lanes c_plus, lanes c_minus, lanes lambda_plus,
                           lanes lambda_minus)
{
    lanes a = 1 - alpha;
    lanes up = vpow(lambda_plus, -a);
    lanes down = vpow(lambda_minus, -a);
    lanes log_ratio = vlog(lambda_minus / lambda_plus);
    lanes both = vmax(up, down) * log_ratio * mean_decay(vabs(a * log_ratio));
    mask is_up = c_plus > c_minus;
    lanes rest = vselect(a == 0, -vlog(vselect(is_up, lambda_plus, lambda_minus)),
                         vselect(is_up, up, down) / a);
    return vmin(c_plus, c_minus) * both + (c_plus - c_minus) * rest;
}

/* Near an index of 1 each side's mean is far larger than their sum, so there the sides are centred
 * and the mean is put back. */
INLINE void tempered_process_start(tempered_process *process, real p, lanes alpha, lanes c_plus,
                                   lanes c_minus, lanes lambda_plus, lanes lambda_minus, real dt)
{
    tempered_sides *sides = &process->sides;
    tempered_start(sides, p, alpha, lambda_plus, lambda_minus, alpha > REAL(0.9));
    tempered_set_activity(sides, p, dt * c_plus * vpow(lambda_plus, alpha),
                          dt * c_minus * vpow(lambda_minus, alpha));
    lanes mean = tempered_mean(alpha, c_plus, c_minus, lambda_plus, lambda_minus);
    process->drift = vselect(sides->is_centred, dt * sides->law.first * mean, vsplat(0));
    process->x = long_sum_of(vsplat(0));
}

/* A step's change, as a MODEL_DRAW gives it. */
INLINE vcomplex tempered_process_draw(const tempered_process *process, real p, draws *random)
{
    return vcomplex_of(tempered_step(&process->sides, p, random) + process->drift, vsplat(0));
}

#endif
#endif
