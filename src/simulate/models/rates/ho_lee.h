/* The short rate of Ho and Lee (1986): Hull and White's with no mean reversion. */
#include "simulate/models/portable/hull_white_rate.h"

#define HO_LEE_THETA 0
#define HO_LEE_PARAMETERS(P) FITTED_RATE_PARAMETERS(P, HO_LEE_THETA)
MODEL_PARAMETERS(ho_lee, HO_LEE_PARAMETERS);

#if DESCRIBING

static hst_status ho_lee_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const ho_lee_parameters *p = values;
    bool is_standard = p->theta == HO_LEE_THETA && p->r0 == FITTED_RATE_R0;
    return hull_white_rate_check(p->sigma, p->forward, is_standard, setup, error);
}

DESCRIBE(ho_lee, .info.summary = "the Ho-Lee short rate",
         .info.formula = "dr = theta(t) dt + sigma dW; the discount is exp(-integral)",
         .info.scheme = "Gaussian steps of r and its integral", .info.exact = true,
         COMPONENTS("r", "integral"), NOISES("w"), EXTRA_NOISES("rest"), .needs.normals = 2,
         .check = ho_lee_check, .prepare = hull_white_rate_prepare, AFFINE(3, 7));

#else

typedef hull_white_rate ho_lee_state;

MODEL_START(ho_lee)
{
    hull_white_rate_start(s, in, vsplat(0), p->sigma, p->theta, p->r0, p->forward, out);
}

MODEL_STEP(ho_lee)
{
    hull_white_rate_step(s, in, out);
}

MODEL_SCAN(ho_lee)
{
    hull_white_rate_scan(s, scan);
}

#endif
