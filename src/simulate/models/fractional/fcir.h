/* The fractional Cox-Ingersoll-Ross process (Mishura and Yurchenko-Tytarenko, 2018).
 *
 * Path by path, the noise alone moves sqrt(X) by sigma dB / 2, and the drift alone is linear in X.
 * A step is Strang's splitting of these two exact flows. Squaring reflects a root that passes 0,
 * which with kappa theta > 0 the process itself does only for H <= 1/2. */
#include "simulate/models/portable/parameters.h"
#include "simulate/models/portable/reflection.h"
#include "simulate/models/portable/reverting.h"

#define FCIR_PARAMETERS(P)                                   \
    HURST_PARAMETER(P, 0.7)                                  \
    REVERSION_PARAMETERS(P, 1, 0.04, NOT_NEGATIVE)           \
    SIGMA_PARAMETER(P, 0.2)                                  \
    P(x0, NUMBER(0.04, NOT_NEGATIVE), "the value at time 0") \
    REFLECTION_PARAMETER(P)
MODEL_PARAMETERS(fcir, FCIR_PARAMETERS);

#if DESCRIBING

static hst_status fcir_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const fcir_parameters *p = values;
    double root = sqrt(p->x0 + p->theta) + 8 * p->sigma * pow(setup->grid.horizon, p->hurst);
    HST_TRY(hst_setup_fits(setup, 2 * log1p(root), "sigma", error));
    if (p->scheme != 0)
        return HST_OK;
    reflected x = {p->hurst, p->kappa, p->theta, p->sigma, p->x0};
    return reflection_check(reflection_bias(x, setup), p->hurst, setup, error);
}

DESCRIBE(
    fcir, .info.summary = "the fractional Cox-Ingersoll-Ross process",
    .info.formula = "dX = kappa (theta - X) dt + sigma sqrt(X) dB^H. For every H the ordinary "
                    "chain rule holds (Stratonovich's at 1/2), and sqrt(X) is reflected at 0",
    .info.scheme = "exact half steps of the drift around an exact step of the noise",
    .info.bias =
        "order H + 1/2 away from 0, and as slow as H where it is reflected: with the defaults, "
        "E X(1) at 128 steps is 0.03% low at H = 0.3 and 1.9% at 0.2. At 0.1 it would be 31% low, "
        "and is refused",
    COMPONENTS("x"), NOISES("w"), FRACTIONAL(1), .needs.is_short = true, .check = fcir_check);

#else

typedef reverting fcir_state;

MODEL_START(fcir)
{
    *s = reverting_from(p->x0, p->kappa, p->theta, in->dt / 2);
    out[0] = p->x0;
}

MODEL_STEP(fcir)
{
    lanes x = vmax(reverting_step(s, in, vsplat(0)), vsplat(0));
    lanes shock = p->sigma * in->noise[0];
    lanes root = vsqrt(x) + shock / 4;
    accumulate_positive(in, &s->x, shock * root, vmax(vfma(shock, root, x), vsplat(0)));
    out[0] = vmax(reverting_step(s, in, vsplat(0)), vsplat(0));
}

#endif
