/* The fractional Ornstein-Uhlenbeck process (Cheridito, Kawaguchi and Maejima, 2003). From x0, each
 * step is solved exactly with the noise spread evenly over it. The stationary process is itself
 * embedded. */
#include "simulate/models/portable/parameters.h"
#include "simulate/models/portable/reverting.h"

#define FOU_PARAMETERS(P)                                                                         \
    HURST_PARAMETER(P, 0.7)                                                                       \
    REVERSION_PARAMETERS(P, 1, 0, ANY)                                                            \
    SIGMA_PARAMETER(P, 1)                                                                         \
    P(x0, NUMBER(0, ANY), "the value at time 0, unless the start is stationary")                  \
    P(start, CHOICE("x0", "stationary"),                                                          \
      "from x0, or in the stationary law, which needs one kappa for all paths and costs as much " \
      "as a horizon longer by 1 / kappa")
MODEL_PARAMETERS(fou, FOU_PARAMETERS);

#if DESCRIBING

#include <simulate/models/fractional/fou_covariance.h>

static hst_status fou_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                              hst_error *error)
{
    const fou_parameters *p = values;
    if (p->start == 0)
        return HST_OK;
    if (hst_value_varies(hst_setup_value(setup, "kappa")))
        return HST_FAIL(
            error, HST_INVALID,
            "a stationary start needs one kappa for all paths, not a range or an array");
    double padding = ceil(FOU_PADDING / (p->kappa * setup->dt));
    if (!(p->kappa > 0 && padding + (double)setup->grid.steps < (double)HST_MAX_STEPS))
        return HST_FAIL(error, HST_INVALID,
                        "a stationary start needs steps + %g / (kappa dt) below %" PRId64
                        ", but kappa is %g and dt %g; take a larger kappa, or fewer steps",
                        FOU_PADDING, HST_MAX_STEPS, p->kappa, setup->dt);
    double hurst = hst_setup_value(setup, "hurst")->high;
    if (!fou_is_resolved(hurst, p->kappa * setup->dt, padding + (double)setup->grid.steps))
        return HST_FAIL(
            error, HST_INVALID,
            "with hurst %.15g and kappa dt %g, a stationary path is too smooth for the digits of "
            "its covariance; take a smaller hurst, a larger kappa, or fewer steps",
            hurst, p->kappa * setup->dt);
    needs->embedded.covariance = fou_covariance;
    needs->embedded.covariance_parameter = "kappa";
    needs->embedded.at_start = true;
    needs->embedded.padding = (int64_t)padding;
    needs->lacks_noises = true;
    return HST_OK;
}

static bool fou_limits(const hst_setup *setup, const hst_model_needs *needs, hst_limit *limits)
{
    (void)limits;
    return !needs->embedded.covariance || !hst_setup_value(setup, "hurst")->is_unseen;
}

DESCRIBE(fou, .info.summary = "the fractional Ornstein-Uhlenbeck process",
         .info.formula = "dX = kappa (theta - X) dt + sigma dB^H",
         .info.scheme = "from x0, an exponential integrator on exact fgn; when stationary, "
                        "circulant embedding of X itself, which is exact",
         .info.bias =
             "from x0 the mean is exact and the variance is low, by order dt^min(1+2H, 2): with "
             "kappa dt = 0.1, by 1.8% at kappa t = 1 for H = 0.1, and by 0.014% for H = 0.7",
         COMPONENTS("x"), NOISES("w"), FRACTIONAL(1), .needs.is_short = true,
         .prepare = fou_prepare, .limits = fou_limits, AFFINE(1, 1));

#else

typedef struct fou_state {
    reverting process;
    lanes weight;
} fou_state;

MODEL_START(fou)
{
    s->process = reverting_from(p->x0, p->kappa, p->theta, in->dt);
    s->weight = p->sigma * reverting_weight(p->kappa, in->dt);
    out[0] = p->x0;
    if (first_lane(p->start) != 0) {
        s->weight = p->sigma * vpow(p->kappa, -p->hurst);
        out[0] = vfma(s->weight, in->noise[0], p->theta);
    }
}

MODEL_STEP(fou)
{
    lanes shock = s->weight * in->noise[0];
    out[0] = first_lane(p->start) != 0 ? p->theta + shock : reverting_step(&s->process, in, shock);
}

MODEL_SCAN(fou)
{
    reverting_scan(&s->process, 0, scan);
}

#endif
