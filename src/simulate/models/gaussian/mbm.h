/* Riemann-Liouville multifractional Brownian motion (Lim, 2001).
 *
 * In the sum of exponentials of portable/volterra.h only the weights depend on a = H - 1/2, once
 * the rate that stands for the slow ones is held fixed. So one set of running sums serves every
 * exponent, and each time weighs them for its own. Nothing is interpolated between exponents. */
#include "simulate/models/portable/parameters.h"
#include "simulate/noise/portable/volterra.h"

#define MBM_PARAMETERS(P)                                               \
    P(hurst, CURVE(0, BETWEEN(1e-6, 1), .default_text = "0:0.3,1:0.7"), \
      "the Hurst exponent at each time: rough below 1/2")               \
    SIGMA_PARAMETER(P, 1)
MODEL_PARAMETERS(mbm, MBM_PARAMETERS);

#if DESCRIBING

/* The table has, for each step's end, the curve and what it does to 1 / Gamma(H + 1/2). */
static hst_status mbm_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                              hst_error *error)
{
    (void)values;
    hst_curve curve = hst_setup_curve(setup, "hurst");
    /* The fixed slow rate matches one moment fewer, so it takes over later. */
    needs->order = volterra_order(10 * (double)setup->grid.steps);
    HST_TRY(hst_needs_add_table(needs, 2 * setup->grid.steps, error));
    for (int64_t i = 0; i < setup->grid.steps; i++) {
        needs->table[2 * i] = hst_curve_at(curve, (double)(i + 1) * setup->dt);
        needs->table[2 * i + 1] = tgamma(1.5) / tgamma(needs->table[2 * i] + 0.5);
    }
    return HST_OK;
}

DESCRIBE(mbm, .info.summary = "multifractional Brownian motion, whose exponent is a curve in time",
         .info.formula = "X(t) = sigma int (t-s)^(H(t)-1/2) dW(s) / Gamma(H(t) + 1/2)",
         .info.scheme = "the hybrid scheme, with the kernel of each time's own exponent",
         .info.bias = "the variance is low by order steps^-2H, at most 0.09% after 10 steps, and "
                      "the sum of exponentials is within 0.02% of the kernel",
         COMPONENTS("x"), NOISES("w"), EXTRA_NOISES("rest"), .needs.normals = 2,
         .prepare = mbm_prepare, AFFINE(1, 0));

#else

#define MBM_FASTEST_RATE REAL(3.5)
#define MBM_RATE_RATIO REAL(0.36787944117144233)
/* The rate that stands for the slow ones, over the fastest of them. */
#define MBM_SLOW_SHARE REAL(0.55)

typedef struct mbm_state {
    volterra history;
    lanes inverse_gamma, log_dt;
} mbm_state;

MODEL_START(mbm)
{
    real rate = MBM_FASTEST_RATE;
    GPU_UNROLL
    for (int i = 0; i < in->order - 2; i++) {
        volterra_set(&s->history, i, vsplat(rate), vsplat(1));
        rate *= MBM_RATE_RATIO;
    }
    volterra_set(&s->history, in->order - 2, vsplat(MBM_SLOW_SHARE * rate), vsplat(1));
    volterra_set(&s->history, in->order - 1, vsplat(0), vsplat(1));
    s->inverse_gamma = vexp(-vlgamma(p->hurst + REAL(0.5)));
    s->log_dt = vlog(vsplat(in->dt));
    out[0] = vsplat(0);
}

/* Gives a running sum as it was, and takes in the step's normal. */
INLINE lanes mbm_advance(volterra *history, int i, lanes normal)
{
    lanes before = history->factor[i];
    volterra_feed(history, i, normal);
    return history->weight[i] * before;
}

/* What the earlier steps add through the kernel s^a / Gamma(1 + a), by Horner's rule in e^a. */
INLINE lanes mbm_earlier(volterra *history, int order, lanes a, lanes normal)
{
    lanes mean_growth = mean_decay(-a);
    lanes growth = vfma(a, mean_growth, vsplat(1));
    lanes level = mbm_advance(history, order - 1, normal);
    lanes slow = level - mbm_advance(history, order - 2, normal);
    lanes total = level / mean_growth + a * slow / (MBM_SLOW_SHARE * (1 - MBM_RATE_RATIO * growth));
    GPU_UNROLL
    for (int i = order - 3; i >= 0; i--)
        total = vfma(total, growth, -a * mbm_advance(history, i, normal));
    /* 1 / (Gamma(1 - a) Gamma(1 + a)). Near 0 the quotient's derivative would cancel. */
    lanes square = PI * PI * a * a;
    lanes series = 1 - square * (REAL(1.0) / 6 - square * (REAL(1.0) / 120));
    lanes reflected = vselect(vabs(a) < REAL(0x1p-9), series, vcispi(a).im / (PI * a));
    return total * reflected * vexp(REAL(-1.252762968495368) * a);
}

MODEL_STEP(mbm)
{
    table_pointer at_end = in->table + 2 * (int64_t)in->index;
    lanes hurst = p->hurst * at_end[0];
    lanes a = hurst - REAL(0.5);
    lanes newest = (in->normal[0] - a * in->normal[1] / vsqrt(2 * hurst)) *
                   (s->inverse_gamma * at_end[1] / (1 + a));
    out[0] = p->sigma * vexp(hurst * s->log_dt) *
             (mbm_earlier(&s->history, in->order, a, in->normal[0]) + newest);
}

MODEL_SCAN(mbm)
{
    volterra_scan(&s->history, in->order, scan);
}

#endif
