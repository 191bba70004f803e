/* Parameters that mean the same in many models, as rows for their lists. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_PARAMETERS_H
#define HST_SIMULATE_MODELS_PORTABLE_PARAMETERS_H

#define HURST_PARAMETER(P, standard)         \
    P(hurst, NUMBER(standard, INSIDE(0, 1)), \
      "the Hurst exponent: rough below 1/2, long memory above")

#define SIGMA_PARAMETER(P, standard) \
    P(sigma, NUMBER(standard, NOT_NEGATIVE), "the scale of the noise")

#define REVERSION_PARAMETERS(P, speed, level, range)                     \
    P(kappa, NUMBER(speed, NOT_NEGATIVE), "the speed of mean reversion") \
    P(theta, NUMBER(level, range), "the level that it reverts to")

#define PRICE_PARAMETERS(P)                                                 \
    P(mu, NUMBER(0, ANY), "the growth rate of the mean: E S = s0 e^(mu t)") \
    P(s0, NUMBER(1, POSITIVE), "the price at time 0")

#if DESCRIBING
/* A price whose mean grows at `mu` passes e^15 times that mean with a chance under 3e-7. */
static inline hst_status check_price(double s0, double mu, const hst_setup *setup, hst_error *error)
{
    double growth = fmax(0, mu * setup->grid.horizon);
    return hst_setup_fits(setup, fmax(0, log(s0)) + growth + 15, "s0 and mu", error);
}
#endif

#endif
