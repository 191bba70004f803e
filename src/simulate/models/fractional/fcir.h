/* The fractional Cox-Ingersoll-Ross process (Mishura and Yurchenko-Tytarenko, 2018).
 *
 * Path by path, the noise alone moves sqrt(X) by sigma dB / 2, and the drift alone is linear in X.
 * A step is Strang's splitting of these two exact flows. Squaring reflects a root that passes 0,
 * which with kappa theta > 0 the process itself does only for H <= 1/2. */
#include "simulate/models/portable/parameters.h"
#include "simulate/models/portable/reverting.h"

#define FCIR_PARAMETERS(P)                         \
    HURST_PARAMETER(P, 0.7)                        \
    REVERSION_PARAMETERS(P, 1, 0.04, NOT_NEGATIVE) \
    SIGMA_PARAMETER(P, 0.2)                        \
    P(x0, NUMBER(0.04, NOT_NEGATIVE), "the value at time 0")
MODEL_PARAMETERS(fcir, FCIR_PARAMETERS);

#if DESCRIBING

static hst_status fcir_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const fcir_parameters *p = values;
    double root = sqrt(p->x0 + p->theta) + 8 * p->sigma * pow(setup->grid.horizon, p->hurst);
    return hst_setup_fits(setup, 2 * log1p(root), "sigma", error);
}

DESCRIBE(fcir, .info.summary = "the fractional Cox-Ingersoll-Ross process",
         .info.formula = "dX = kappa (theta - X) dt + sigma sqrt(X) dB^H. For every H the ordinary "
                         "chain rule holds (Stratonovich's at 1/2), and sqrt(X) is reflected at 0",
         .info.scheme = "exact half steps of the drift around an exact step of the noise",
         .info.bias =
             "a path's error is of order dt^(H+1/2) away from 0, and as slow as dt^H where it is "
             "reflected: with the defaults, X(1) at 128 steps differs from 2,048 by 0.06% of its "
             "standard deviation at H = 0.7, 1.2% at 0.3, and 24% at 0.1, where its mean is 5% low",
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
    lanes x = reverting_step(s, vsplat(0));
    lanes shock = p->sigma * in->noise[0];
    s->x = vmax(vfma(shock, vsqrt(x) + shock / 4, x), vsplat(0));
    out[0] = reverting_step(s, vsplat(0));
}

#endif
