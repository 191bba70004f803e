/* An exact step of dX = (inflow - kappa X) dt + sigma sqrt(X) dW (Cox, Ingersoll and Ross, 1985),
 * for any kappa, and inflow >= 0. With c = sigma^2 (1 - e^(-kappa dt)) / (4 kappa), the next X is c
 * times a chi-square of 4 inflow / sigma^2 degrees and noncentrality X e^(-kappa dt) / c. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_CIR_H
#define HST_SIMULATE_MODELS_PORTABLE_CIR_H
#if !DESCRIBING

#include "numeric/portable/chi_square.h"
#include "simulate/models/portable/accumulate.h"

typedef struct cir_factor {
    long_sum x;
    lanes pull; /* 1 - e^(-kappa dt) */
    lanes gain; /* what the inflow adds to the mean in a step */
    lanes unit; /* c */
} cir_factor;

INLINE cir_factor cir_factor_from(lanes x0, lanes inflow, lanes kappa, lanes sigma, real dt)
{
    lanes span = dt * mean_decay(kappa * dt);
    cir_factor factor = {long_sum_of(x0), kappa * span, inflow * span, sigma * sigma * span / 4};
    return factor;
}

ROUTINE lanes cir_factor_step(cir_factor *factor, step_input *in)
{
    lanes x = factor->x.high;
    lanes kept = vmax(vfma(-factor->pull, x, x), vsplat(0));
    lanes mean = kept + factor->gain;
    /* Noise under the mean's rounding is left out, which also keeps the ratios finite. */
    mask is_noisy = (factor->unit > mean * (EPSILON * EPSILON)) & (factor->unit > TINY);
    lanes unit = vselect(is_noisy, factor->unit, vsplat(1));
    lanes excess;
    lanes drawn = draw_chi_square(&in->random, is_noisy, factor->gain / unit, kept / unit, &excess);
    lanes change = vfma(-factor->pull, x, vselect(is_noisy, unit * excess, factor->gain));
    return accumulate_positive(in, &factor->x, change, vselect(is_noisy, unit * drawn, mean));
}

#endif
#endif
