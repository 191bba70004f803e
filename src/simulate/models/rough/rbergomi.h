/* Rough Bergomi (Bayer, Friz and Gatheral, 2016). W1 drives the variance, and the price is driven
 * by rho W1 + sqrt(1 - rho^2) W2. */
#include "simulate/models/portable/parameters.h"
#include "simulate/noise/portable/volterra.h"

#define RBERGOMI_PARAMETERS(P)                                                 \
    ROUGH_HURST_PARAMETER(P, 0.1)                                              \
    P(eta, NUMBER(1.9, BETWEEN(0, 100)), "the volatility of variance")         \
    P(rho, NUMBER(-0.7, CORRELATION), "the correlation of price and variance") \
    P(xi0, CURVE(0.04, NOT_NEGATIVE), "the forward variance: E V(t) = xi0(t)") \
    PRICE_PARAMETERS(P)
MODEL_PARAMETERS(rbergomi, RBERGOMI_PARAMETERS);

#if DESCRIBING

static hst_status rbergomi_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const rbergomi_parameters *p = values;
    return check_price(p->s0, p->mu, setup, error);
}

/* The table has the curve's root, or with ranges inside the curve itself, and ln t at each time. */
static hst_status rbergomi_prepare(const void *values, const hst_setup *setup,
                                   hst_model_needs *needs, hst_error *error)
{
    (void)values;
    hst_curve curve = hst_setup_curve(setup, "xi0");
    needs->order = volterra_order((double)setup->grid.steps);
    needs->is_linear = true;
    HST_TRY(hst_needs_add_table(needs, 2 * (setup->grid.steps + 1), error));
    for (int64_t i = 0; i <= setup->grid.steps; i++) {
        double level = hst_curve_at(curve, (double)i * setup->dt);
        needs->table[2 * i] = setup->inner_count ? level : sqrt(level);
        needs->table[2 * i + 1] = i ? log((double)i * setup->dt) : 0;
    }
    return HST_OK;
}

DESCRIBE(rbergomi, .info.summary = "rough Bergomi",
         .info.formula = "dS = mu S dt + sqrt(V) S dZ, "
                         "V = xi0(t) exp(eta sqrt(2H) int (t-s)^(H-1/2) dW - eta^2 t^2H / 2)",
         .info.scheme = "the hybrid scheme for V, and Euler steps of ln S",
         .info.bias = "none in E S; order H + 1/2 in prices, by the steps to the maturity: at "
                      "hurst 0.07, eta 1.9, rho "
                      "-0.9 and xi0 0.055, the three-month implied volatility at log-strike 0.1, "
                      "which is 15.57, is 0.77 points "
                      "high at 64 steps, 0.31 at 312 and 0.16 at 1,024",
         COMPONENTS("s", "v"), NOISES("w1", "w2"), EXTRA_NOISES("rest"), .needs.normals = 3,
         .needs.is_short = true, .check = rbergomi_check, .limits = hst_no_limits,
         .prepare = rbergomi_prepare, AFFINE(3, 2));

#else

typedef struct rbergomi_state {
    rough_noise half_exponent;
    lanes log_return, volatility, level, complement;
} rbergomi_state;

INLINE lanes rbergomi_curve_root(const step_input *in, int64_t point)
{
    if (INNER_COUNT(in) == 0)
        return vsplat(in->table[2 * point]);
    return vsqrt(vmax(table_at(in, 2 * point), vsplat(0)));
}

MODEL_START(rbergomi)
{
    rough_noise_start(&s->half_exponent, in, p->hurst, p->eta * vsqrt(p->hurst / 2));
    s->log_return = vsplat(0);
    s->level = vsqrt(p->xi0);
    lanes root = rbergomi_curve_root(in, 0);
    s->volatility = s->level * root;
    s->complement = vsqrt((1 - p->rho) * (1 + p->rho));
    out[0] = p->s0;
    out[1] = p->xi0 * (root * root);
}

MODEL_STEP(rbergomi)
{
    lanes deviation = s->volatility * in->root_dt;
    lanes shock = p->rho * in->normal[0] + s->complement * in->normal[1];
    s->log_return += vfma(deviation, shock - deviation / 2, p->mu * in->dt);

    table_pointer at_end = in->table + 2 * (int64_t)(in->index + 1);
    lanes noise = rough_noise_step(&s->half_exponent, in, in->normal[0], in->normal[2]);
    lanes correction = p->eta * p->eta / 4 * vexp(p->hurst * (2 * at_end[1]));
    s->volatility = s->level * rbergomi_curve_root(in, in->index + 1) * vexp(noise - correction);
    out[0] = p->s0 * vexp(s->log_return);
    out[1] = s->volatility * s->volatility;
}

MODEL_SCAN(rbergomi)
{
    volterra_scan(&s->half_exponent.history, in->order, scan);
    scan_scaled(scan, 1, &s->volatility, vsplat(0));
    scan_sum(scan, 2, &s->log_return);
}

#endif
