/* Vasicek's short rate, driven by fractional Brownian motion. As in fou, each step is solved
 * exactly with the noise spread evenly over it. */
#include "simulate/models/portable/gaussian_rate.h"
#include "simulate/models/portable/parameters.h"

#define FVASICEK_PARAMETERS(P)              \
    HURST_PARAMETER(P, 0.7)                 \
    REVERSION_PARAMETERS(P, 0.5, 0.04, ANY) \
    SIGMA_PARAMETER(P, 0.01)                \
    P(r0, NUMBER(0.03, ANY), "the rate at time 0")
MODEL_PARAMETERS(fvasicek, FVASICEK_PARAMETERS);

#if DESCRIBING

static hst_status fvasicek_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const fvasicek_parameters *p = values;
    double log_size = log1p(p->sigma) + (1 + p->hurst) * log1p(setup->grid.horizon);
    return hst_setup_fits(setup, log_size + 2, "sigma", error);
}

DESCRIBE(fvasicek, .info.summary = "the fractional Vasicek short rate",
         .info.formula = "dr = kappa (theta - r) dt + sigma dB^H; the discount is exp(-integral)",
         .info.scheme = "an exponential integrator on exact fgn",
         .info.bias = "none in the means; order 1 + 2H, at most 2, in the integral's variance, "
                      "which is 0.07% low at time 1 after 16 steps with the defaults",
         COMPONENTS("r", "integral"), NOISES("w"), FRACTIONAL(1), .needs.is_short = true,
         .check = fvasicek_check, .limits = hst_no_limits, AFFINE(2, 2));

#else

typedef gaussian_rate fvasicek_state;

MODEL_START(fvasicek)
{
    *s = gaussian_rate_from(p->r0, p->kappa, p->theta, in->dt);
    out[0] = p->r0;
    out[1] = vsplat(0);
}

MODEL_STEP(fvasicek)
{
    gaussian_rate_step(s, in, p->sigma * in->noise[0], vsplat(0));
    out[0] = s->process.x.high;
    out[1] = s->integral.high;
}

MODEL_SCAN(fvasicek)
{
    gaussian_rate_scan(s, scan);
}

#endif
