/* The short rate of Hull and White (1990): Vasicek's with a drift that depends on time. */
#include "simulate/models/portable/hull_white_rate.h"

#define HULL_WHITE_THETA 0.003
#define HULL_WHITE_PARAMETERS(P)                                   \
    P(a, NUMBER(0.1, NOT_NEGATIVE), "the speed of mean reversion") \
    FITTED_RATE_PARAMETERS(P, HULL_WHITE_THETA)
MODEL_PARAMETERS(hull_white, HULL_WHITE_PARAMETERS);

#if DESCRIBING

static hst_status hull_white_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const hull_white_parameters *p = values;
    bool is_standard = p->theta == HULL_WHITE_THETA && p->r0 == FITTED_RATE_R0;
    return hull_white_rate_check(p->sigma, p->forward, is_standard, setup, error);
}

DESCRIBE(hull_white, .info.summary = "the Hull-White short rate",
         .info.formula = "dr = (theta(t) - a r) dt + sigma dW; the discount is exp(-integral)",
         .info.scheme = "Gaussian steps of r and its integral", .info.exact = true,
         COMPONENTS("r", "integral"), NOISES("w"), EXTRA_NOISES("rest"), .needs.normals = 2,
         .check = hull_white_check, .prepare = hull_white_rate_prepare, AFFINE(3, 7));

#else

typedef hull_white_rate hull_white_state;

MODEL_START(hull_white)
{
    hull_white_rate_start(s, in, p->a, p->sigma, p->theta, p->r0, p->forward, out);
}

MODEL_STEP(hull_white)
{
    hull_white_rate_step(s, in, out);
}

MODEL_SCAN(hull_white)
{
    hull_white_rate_scan(s, scan);
}

#endif
