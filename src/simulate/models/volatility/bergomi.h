/* The one-factor Bergomi model (2005). W1 drives the variance, and the price is driven by
 * rho W1 + sqrt(1 - rho^2) W2. */
#include "simulate/models/portable/ou_kernel.h"
#include "simulate/models/portable/parameters.h"

#define BERGOMI_PARAMETERS(P)                                                  \
    P(eta, NUMBER(2, BETWEEN(0, 100)), "the volatility of variance")           \
    P(kappa, NUMBER(2, NOT_NEGATIVE), "the speed of mean reversion")           \
    P(rho, NUMBER(-0.7, CORRELATION), "the correlation of price and variance") \
    P(xi0, CURVE(0.04, NOT_NEGATIVE), "the forward variance: E V(t) = xi0(t)") \
    PRICE_PARAMETERS(P)
MODEL_PARAMETERS(bergomi, BERGOMI_PARAMETERS);

#if DESCRIBING

static hst_status bergomi_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const bergomi_parameters *p = values;
    return check_price(p->s0, p->mu, setup, error);
}

/* The table has the curve at each time of the grid. */
static hst_status bergomi_prepare(const void *values, const hst_setup *setup,
                                  hst_model_needs *needs, hst_error *error)
{
    (void)values;
    hst_curve curve = hst_setup_curve(setup, "xi0");
    needs->is_linear = true;
    HST_TRY(hst_needs_add_table(needs, setup->grid.steps + 1, error));
    for (int64_t i = 0; i <= setup->grid.steps; i++)
        needs->table[i] = hst_curve_at(curve, (double)i * setup->dt);
    return HST_OK;
}

DESCRIBE(bergomi, .info.summary = "the one-factor Bergomi model",
         .info.formula = "dS = mu S dt + sqrt(V) S dZ, V = xi0(t) exp(eta X - eta^2 Var X / 2), "
                         "dX = -kappa X dt + dW, X(0) = 0",
         .info.scheme = "exact steps of X together with W, and Euler steps of ln S",
         .info.bias = "none in V or E S; order 1 in prices: with the defaults the one-year implied "
                      "volatility at the money is 0.4 points high at 4 steps and 0.05 at 32",
         COMPONENTS("s", "v"), NOISES("w1", "w2"), EXTRA_NOISES("rest"), .needs.normals = 3,
         .needs.is_short = true, .check = bergomi_check, .limits = hst_no_limits,
         .prepare = bergomi_prepare, AFFINE(3, 4));

#else

typedef struct bergomi_state {
    lanes log_return, v, complement;
    lanes exponent, pull, near, residual;  /* eta X, and its step's weights */
    lanes variance, fading, step_variance; /* the same for its variance */
} bergomi_state;

MODEL_START(bergomi)
{
    ou_kernel moments = ou_kernel_at(p->kappa * in->dt);
    s->log_return = s->exponent = s->variance = vsplat(0);
    s->v = p->xi0 * table_at(in, 0);
    s->complement = vsqrt((1 - p->rho) * (1 + p->rho));
    s->pull = -vexpm1(-moments.x);
    s->near = p->eta * in->root_dt * moments.decay;
    s->residual = p->eta * in->root_dt * (moments.x * moments.scatter);
    s->fading = s->pull * (2 - s->pull);
    s->step_variance = s->near * s->near + s->residual * s->residual;
    out[0] = p->s0;
    out[1] = s->v;
}

MODEL_STEP(bergomi)
{
    lanes deviation = vsqrt(s->v) * in->root_dt;
    lanes shock = p->rho * in->normal[0] + s->complement * in->normal[1];
    s->log_return += vfma(deviation, shock - deviation / 2, p->mu * in->dt);

    s->exponent += s->near * in->normal[0] + s->residual * in->normal[2] - s->pull * s->exponent;
    s->variance += vfma(-s->fading, s->variance, s->step_variance);
    s->v =
        p->xi0 * vmax(table_at(in, in->index + 1), vsplat(0)) * vexp(s->exponent - s->variance / 2);
    out[0] = p->s0 * vexp(s->log_return);
    out[1] = s->v;
}

MODEL_SCAN(bergomi)
{
    scan_reverting(scan, 0, &s->exponent, s->pull);
    scan_reverting(scan, 0, &s->variance, s->fading);
    scan_scaled(scan, 1, &s->v, vsplat(0));
    scan_sum(scan, 2, &s->log_return);
}

#endif
