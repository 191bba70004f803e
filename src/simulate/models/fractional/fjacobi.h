/* The fractional Jacobi process, which stays in [0, 1].
 *
 * With X = sin^2 A, the noise alone turns A by sigma dB / 2, and the drift alone is linear in X. A
 * step is Strang's splitting of these two exact flows. The sine reflects an angle that passes an
 * end. A turn by D adds sin D sin(2A + D) to X. */
#include "simulate/models/portable/parameters.h"
#include "simulate/models/portable/reflection.h"
#include "simulate/models/portable/reverting.h"

#define FJACOBI_PARAMETERS(P)                                \
    HURST_PARAMETER(P, 0.7)                                  \
    REVERSION_PARAMETERS(P, 1, 0.5, BETWEEN(0, 1))           \
    SIGMA_PARAMETER(P, 0.5)                                  \
    P(x0, NUMBER(0.5, BETWEEN(0, 1)), "the value at time 0") \
    REFLECTION_PARAMETER(P)
MODEL_PARAMETERS(fjacobi, FJACOBI_PARAMETERS);

#if DESCRIBING

/* A larger angle has no digits left in f32. */
static const double FJACOBI_MAX_STEP = 1e4;

static hst_status fjacobi_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const fjacobi_parameters *p = values;
    double step = p->sigma * pow(setup->dt, p->hurst);
    if (step > FJACOBI_MAX_STEP)
        return HST_FAIL(error, HST_INVALID,
                        "a step's noise, sigma dt^hurst, is %g; it must be at most %g", step,
                        FJACOBI_MAX_STEP);
    if (p->scheme != 0)
        return HST_OK;
    reflected x = {p->hurst, p->kappa, p->theta, p->sigma, p->x0};
    reflected rest = {p->hurst, p->kappa, 1 - p->theta, p->sigma, 1 - p->x0};
    double bias = fmax(reflection_bias(x, setup), reflection_bias(rest, setup));
    /* Noise that spans the interval takes the mean to 1/2 on any grid. */
    double width = p->sigma * pow(fmax(reflection_span(x, setup), setup->dt), p->hurst);
    return reflection_check(bias * exp(-width * width / 3), p->hurst, setup, error);
}

DESCRIBE(
    fjacobi, .info.summary = "the fractional Jacobi process, between 0 and 1",
    .info.formula = "dX = kappa (theta - X) dt + sigma sqrt(X (1 - X)) dB^H. For every H the "
                    "ordinary chain rule holds (Stratonovich's at 1/2), and arcsin sqrt(X) is "
                    "reflected at both ends",
    .info.scheme = "exact half steps of the drift around an exact step of the noise",
    .info.bias =
        "order H + 1/2 away from the ends, and as slow as H where it is reflected: with theta and "
        "x0 0.1, "
        "E X(1) at 128 steps is 1.7% low at H = 0.3. At 0.2 it would be 15% low, and is refused",
    COMPONENTS("x"), NOISES("w"), FRACTIONAL(1), .needs.is_short = true, .check = fjacobi_check);

#else

typedef reverting fjacobi_state;

INLINE lanes fjacobi_clamp(lanes x)
{
    return vmin(vmax(x, vsplat(0)), vsplat(1));
}

MODEL_START(fjacobi)
{
    *s = reverting_from(p->x0, p->kappa, p->theta, in->dt / 2);
    out[0] = p->x0;
}

MODEL_STEP(fjacobi)
{
    lanes x = fjacobi_clamp(reverting_step(s, in, vsplat(0)));
    vcomplex turn = vcispi(p->sigma * in->noise[0] * (1 / (2 * PI)));
    lanes sine = vfma(2 * vsqrt(x * (1 - x)), turn.re, (1 - 2 * x) * turn.im);
    accumulate_positive(in, &s->x, turn.im * sine, fjacobi_clamp(vfma(turn.im, sine, x)));
    out[0] = fjacobi_clamp(reverting_step(s, in, vsplat(0)));
}

#endif
