/* The fractional Jacobi process, which stays in [0, 1].
 *
 * With X = sin^2 A, the noise alone turns A by sigma dB / 2, and the drift alone is linear in X. A
 * step is Strang's splitting of these two exact flows. The sine reflects an angle that passes an
 * end. A turn by D adds sin D sin(2A + D) to X. */
#include "simulate/models/portable/parameters.h"
#include "simulate/models/portable/reverting.h"

#define FJACOBI_PARAMETERS(P)                      \
    HURST_PARAMETER(P, 0.7)                        \
    REVERSION_PARAMETERS(P, 1, 0.5, BETWEEN(0, 1)) \
    SIGMA_PARAMETER(P, 0.5)                        \
    P(x0, NUMBER(0.5, BETWEEN(0, 1)), "the value at time 0")
MODEL_PARAMETERS(fjacobi, FJACOBI_PARAMETERS);

#if DESCRIBING

/* A larger angle has no digits left in f32. */
static const double FJACOBI_LARGEST_STEP = 1e4;

static hst_status fjacobi_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const fjacobi_parameters *p = values;
    double step = p->sigma * pow(setup->dt, p->hurst);
    if (step > FJACOBI_LARGEST_STEP)
        return HST_FAIL(error, HST_INVALID,
                        "a step's noise, sigma dt^hurst, is %g; it must be at most %g", step,
                        FJACOBI_LARGEST_STEP);
    return HST_OK;
}

DESCRIBE(
    fjacobi, .info.summary = "the fractional Jacobi process, between 0 and 1",
    .info.formula = "dX = kappa (theta - X) dt + sigma sqrt(X (1 - X)) dB^H. For every H the "
                    "ordinary chain rule holds (Stratonovich's at 1/2), and arcsin sqrt(X) is "
                    "reflected at both ends",
    .info.scheme = "exact half steps of the drift around an exact step of the noise",
    .info.bias = "a path's error is of order dt^(H+1/2) away from the ends, and as slow as dt^H "
                 "where it is reflected: with the defaults, X(1) at 128 steps differs from 2,048 "
                 "by 0.06% of its standard deviation at H = 0.7, 0.9% at 0.3 and 5% at 0.1",
    COMPONENTS("x"), NOISES("w"), FRACTIONAL(1), .needs.is_short = true, .check = fjacobi_check);

#else

typedef reverting fjacobi_state;

MODEL_START(fjacobi)
{
    *s = reverting_from(p->x0, p->kappa, p->theta, in->dt / 2);
    out[0] = p->x0;
}

MODEL_STEP(fjacobi)
{
    lanes x = reverting_step(s, vsplat(0));
    vcomplex turn = vcispi(p->sigma * in->noise[0] * (1 / (2 * PI)));
    lanes sine = vfma(2 * vsqrt(x * (1 - x)), turn.re, (1 - 2 * x) * turn.im);
    s->x = vmin(vmax(vfma(turn.im, sine, x), vsplat(0)), vsplat(1));
    out[0] = reverting_step(s, vsplat(0));
}

#endif
