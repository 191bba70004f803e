/* Rough Heston (El Euch and Rosenbaum, 2019), 0 < H <= 1/2, by the implicit scheme for the
 * integrated variance of Abi Jaber and Attal (2025).
 *
 * Let X be V's mean over a step, N the step's integral of sqrt(V) dW, and k the kernel's mean over
 * it. Then X = past + k (kappa (theta - X) dt + xi N), where N is a Brownian motion at the time
 * X dt. The first time that solves this is inverse Gaussian, so X is never negative and the price
 * needs no correction of its mean. V at the step's end is X plus what the kernel's peak adds, drawn
 * as a quadratic-exponential variate. */
#include "simulate/models/portable/heston_factor.h"
#include "simulate/noise/portable/volterra.h"

#define ROUGH_HESTON_PARAMETERS(P)                                                         \
    P(hurst, NUMBER(0.1, BETWEEN(1e-6, 0.5)), "the Hurst exponent of K: 1/2 gives heston") \
    HESTON_PARAMETERS(P) PRICE_PARAMETERS(P)
MODEL_PARAMETERS(rough_heston, ROUGH_HESTON_PARAMETERS);

#if DESCRIBING

static hst_status rough_heston_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const rough_heston_parameters *p = values;
    /* Past this the step's exponential is only a local martingale. */
    double reach = pow(setup->dt, p->hurst + 0.5) / tgamma(p->hurst + 1.5);
    if ((p->rho * p->xi - p->kappa) * reach > 1)
        return HST_FAIL(error, HST_INVALID,
                        "a step of %g is too long for rho %g and xi %g; take more steps", setup->dt,
                        p->rho, p->xi);
    return check_price(p->s0, p->mu, setup, error);
}

static bool rough_heston_limits(const hst_setup *setup, const hst_model_needs *needs,
                                hst_limit *limits)
{
    (void)needs;
    const double least_gamma = 0.885;
    const hst_value *rho = hst_setup_value(setup, "rho");
    hst_limit_weigh(limits, setup, "xi", rho->is_unseen ? 1 : fmax(0, rho->high));
    hst_limit_weigh(limits, setup, "kappa", -1);
    limits->most = least_gamma / (sqrt(setup->dt) * fmax(1, setup->dt));
    return true;
}

DESCRIBE(rough_heston, .info.summary = "rough Heston",
         .info.formula = "dS = mu S dt + sqrt(V) S dZ, "
                         "V = v0 + int K(t-s) (kappa (theta - V) ds + xi sqrt(V) dW), "
                         "K(t) = t^(H-1/2) / Gamma(H + 1/2)",
         .info.scheme = "inverse Gaussian steps of the integrated variance (Abi Jaber and Attal), "
                        "with the past as a sum of exponentials",
         .info.bias = "none in E S; order 1 in prices: a one-year call at the money, worth 8.34 at "
                      "hurst 0.1 and xi 0.4, is 0.07 low at 8 steps and 0.03 at 32. "
                      "With the defaults, v is rightly 0 on two thirds of the steps",
         COMPONENTS("s", "v"), EXTRA_NOISES("rest1", "rest2", "rest3", "rest4"), .needs.normals = 4,
         .check = rough_heston_check, .limits = rough_heston_limits, .prepare = volterra_prepare);

#else

typedef struct rough_heston_state {
    volterra history;
    lanes log_return, complement;
    lanes near;          /* k */
    lanes pull, push;    /* kappa dt and xi, each over 1 + k kappa dt */
    lanes peak_variance; /* of V - X, for each unit of xi^2 X */
} rough_heston_state;

MODEL_START(rough_heston)
{
    lanes a = p->hurst - REAL(0.5);
    lanes scale = liouville_scale(p->hurst) * vpow(vsplat(in->dt), a);
    volterra_start(&s->history, in->order, a, scale);
    s->log_return = vsplat(0);
    s->complement = vsqrt((1 - p->rho) * (1 + p->rho));
    s->near = scale / (1 + a);
    lanes damping = 1 / (1 + s->near * in->dt * p->kappa);
    s->pull = p->kappa * in->dt * damping;
    s->push = p->xi * damping;
    s->peak_variance = a * a * s->near * (s->near * in->dt) / (2 * p->hurst);
    out[0] = p->s0;
    out[1] = p->v0;
}

MODEL_STEP(rough_heston)
{
    lanes past = p->v0 + volterra_past(&s->history, in->order);
    lanes drift = s->pull * (p->theta - past);
    lanes mean = vmax(vfma(s->near, drift, past), vsplat(0));

    /* sqrt(X) solves y^2 = mean + 2 h y or y^2 = mean - 2 h y. The upper root has the chance
     * mean / (mean + upper^2), and goes with a positive normal so that pairs are antithetic. */
    lanes z = vabs(in->normal[0]);
    lanes h = s->near * in->root_dt * s->push * z / 2;
    lanes upper = h + vsqrt(vfma(h, h, mean));
    mask rises =
        (in->normal[0] > 0) & (normal_tail(in->normal[2]) * vfma(upper, upper, mean) < 2 * mean);
    lanes root = vselect(rises, upper, mean / vmax(upper, vsplat(TINY)));
    lanes shock = vselect(rises, z, -z);

    lanes deviation = root * in->root_dt;
    volterra_take(&s->history, in->order, vfma(s->push * deviation, shock, drift));
    lanes price_shock = p->rho * shock + s->complement * in->normal[1];
    s->log_return += vfma(deviation, price_shock - deviation / 2, p->mu * in->dt);
    lanes x = root * root;
    out[0] = p->s0 * vexp(s->log_return);
    out[1] = qe_draw(x, s->peak_variance * x, p->xi, vsplat(0), in->normal[3]).value;
}

#endif
