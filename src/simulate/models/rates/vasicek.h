/* Vasicek's short rate (1977). The rate and its integral are jointly Gaussian. */
#include "simulate/models/portable/gaussian_rate.h"
#include "simulate/models/portable/parameters.h"

#define VASICEK_PARAMETERS(P)               \
    REVERSION_PARAMETERS(P, 0.5, 0.04, ANY) \
    SIGMA_PARAMETER(P, 0.01)                \
    P(r0, NUMBER(0.03, ANY), "the rate at time 0")
MODEL_PARAMETERS(vasicek, VASICEK_PARAMETERS);

#if DESCRIBING

DESCRIBE(vasicek, .info.summary = "Vasicek's short rate",
         .info.formula = "dr = kappa (theta - r) dt + sigma dW; the discount is exp(-integral)",
         .info.scheme = "Gaussian steps of r and its integral", .info.exact = true,
         COMPONENTS("r", "integral"), NOISES("w"), EXTRA_NOISES("rest"), .needs.normals = 2,
         .needs.is_short = true, AFFINE(2, 2));

#else

typedef gaussian_rate vasicek_state;

MODEL_START(vasicek)
{
    *s = gaussian_rate_from(p->r0, p->kappa, p->theta, in->dt);
    out[0] = p->r0;
    out[1] = vsplat(0);
}

MODEL_STEP(vasicek)
{
    lanes deviation = p->sigma * in->root_dt;
    gaussian_rate_step(s, in, deviation * in->normal[0], deviation * in->normal[1]);
    out[0] = s->process.x.high;
    out[1] = s->integral.high;
}

MODEL_SCAN(vasicek)
{
    gaussian_rate_scan(s, scan);
}

#endif
