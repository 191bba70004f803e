/* The bias of a rough process that is reflected at 0, as the root of fcir is.
 *
 * Under H = 1/2 the noise reaches 0 between the points of any grid, and the push that it gets there
 * is missed. That makes the mean low, and it mends only as dt^H, so such a grid is refused. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_REFLECTION_H
#define HST_SIMULATE_MODELS_PORTABLE_REFLECTION_H

#define REFLECTION_PARAMETER(P)                                                                    \
    P(scheme, CHOICE("checked", "plain"),                                                          \
      "checked refuses a grid on which rough noise would leave the mean over 5% off; plain takes " \
      "the same steps on any grid")

#if DESCRIBING

/* sqrt(X) moves by sigma dB / 2, and X reverts from x0 to theta. */
typedef struct reflected {
    double hurst, kappa, theta, sigma, x0;
} reflected;

/* The time over which noise adds up. */
static inline double reflection_span(reflected x, const hst_setup *setup)
{
    return fmin(setup->grid.horizon, 1 / x.kappa);
}

/* Estimates the mean's relative bias, as that of a path which stays at 0, times the chance of
 * coming so far. The constants are fitted to measured biases, which bench/model_bias.py repeats. */
static inline double reflection_bias(reflected x, const hst_setup *setup)
{
    if (x.hurst >= 0.5 || x.sigma == 0)
        return 0;
    double span = reflection_span(x, setup);
    double early = x.theta + (x.x0 - x.theta) * exp(-x.kappa * span);
    double late = x.theta + (x.x0 - x.theta) * exp(-x.kappa * setup->grid.horizon);
    /* Both are in deviations of the noise over the span. */
    double distance = sqrt(fmax(0, fmin(early, late))) / (x.sigma / 2 * pow(span, x.hurst));
    double reach = 0.8 / sqrt(x.hurst) - 0.4;
    double chance = erfc(M_SQRT2 * (distance - reach)) / 2;
    return 1.3 * (1 - 2 * x.hurst) * pow(setup->dt / span, x.hurst) * chance;
}

static inline hst_status reflection_check(double bias, double hurst, const hst_setup *setup,
                                          hst_error *error)
{
    const double max_bias = 0.05;
    if (bias <= max_bias)
        return HST_OK;
    double enough = 1.1 * (double)setup->grid.steps * pow(bias / max_bias, 1 / hurst);
    char advice[64] = "no grid is fine enough, so";
    if (enough <= (double)HST_MAX_STEPS)
        hst_format(advice, sizeof advice, "take %.0f steps, or", ceil(enough));
    return HST_FAIL(
        error, HST_INVALID,
        "at hurst %g, %s reaches its bound between the steps, which puts its mean off by "
        "about %.0f%%; %s lower sigma, or give scheme=plain for the recursion as it is",
        hurst, setup->model->name, 100 * fmin(bias, 1), advice);
}

#endif
#endif
