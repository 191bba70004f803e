/* Geometric fractional Brownian motion. Its integral is taken path by path, so it has no Ito term,
 * and at H = 1/2 it is Stratonovich's. */
#include "simulate/models/portable/parameters.h"

#define FGBM_PARAMETERS(P)                                                                       \
    HURST_PARAMETER(P, 0.7)                                                                      \
    P(mu, NUMBER(0, ANY), "the growth rate of the median: E S = s0 e^(mu t + sigma^2 t^2H / 2)") \
    SIGMA_PARAMETER(P, 0.2)                                                                      \
    P(s0, NUMBER(1, POSITIVE), "the price at time 0")
MODEL_PARAMETERS(fgbm, FGBM_PARAMETERS);

#if DESCRIBING

static hst_status fgbm_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const fgbm_parameters *p = values;
    double horizon = setup->grid.horizon;
    double rise = fmax(0, p->mu * horizon) + 8 * p->sigma * pow(horizon, p->hurst);
    return hst_setup_fits(setup, fmax(0, log(p->s0)) + rise, "s0, mu and sigma", error);
}

DESCRIBE(fgbm, .info.summary = "geometric fractional Brownian motion",
         .info.formula = "S = s0 exp(mu t + sigma B^H), which solves dS = mu S dt + sigma S dB^H "
                         "path by path, with no Ito term",
         .info.scheme = "the exponential of exact fbm", .info.exact = true, COMPONENTS("s"),
         NOISES("w"), FRACTIONAL(1), .needs.embedded.summed = true, .needs.is_short = true,
         .check = fgbm_check, .limits = hst_no_limits, AFFINE(0, 0));

#else

typedef lanes fgbm_state;

MODEL_START(fgbm)
{
    out[0] = p->s0;
}

MODEL_STEP(fgbm)
{
    real time = (real)(in->index + 1) * in->dt;
    out[0] = p->s0 * vexp(vfma(p->sigma, in->noise[0], p->mu * time));
}

MODEL_SCAN(fgbm)
{
}

#endif
