/* The two-factor affine model of Duffie and Kan (1996), with the short rate as one factor. W1
 * drives r, and X is driven by rho W1 + sqrt(1 - rho^2) W2. The drift is linear, so it has an exact
 * flow, which takes in the integral of r too. */
#include "simulate/models/portable/accumulate.h"

#define DUFFIE_KAN_ROW(P, i, factor, on_r, on_x, inflow, scale)           \
    P(a##i, NUMBER(on_r, ANY), "the weight of r in the drift of " factor) \
    P(b##i, NUMBER(on_x, ANY), "the weight of X in the drift of " factor) \
    P(c##i, NUMBER(inflow, ANY), "the constant in the drift of " factor)  \
    P(sigma##i, NUMBER(scale, NOT_NEGATIVE), "the scale of the noise of " factor)
#define DUFFIE_KAN_PARAMETERS(P)                                             \
    DUFFIE_KAN_ROW(P, 1, "r", -0.5, 0.5, 0, 0.1)                             \
    DUFFIE_KAN_ROW(P, 2, "X", 0, -0.2, 0.008, 0.05)                          \
    P(alpha, NUMBER(0, ANY), "the weight of r in the variance")              \
    P(beta, NUMBER(1, ANY), "the weight of X in the variance")               \
    P(gamma, NUMBER(0, ANY), "the constant in the variance")                 \
    P(rho, NUMBER(0, CORRELATION), "the correlation of the factors' noises") \
    P(r0, NUMBER(0.03, ANY), "the rate at time 0")                           \
    P(x0, NUMBER(0.04, ANY), "the second factor at time 0")
MODEL_PARAMETERS(duffie_kan, DUFFIE_KAN_PARAMETERS);

#if DESCRIBING

static hst_status duffie_kan_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const duffie_kan_parameters *p = values;
    const double stiffest = 200;
    double speed = fmax(fabs(p->a1) + fabs(p->b1), fabs(p->a2) + fabs(p->b2));
    if (speed * setup->dt > stiffest)
        return HST_FAIL(error, HST_INVALID,
                        "a drift's weights add to %g, so a step can be at most %g; take more steps",
                        speed, stiffest / speed);
    double variance = p->alpha * p->r0 + p->beta * p->x0 + p->gamma;
    if (variance < -1e-9 * (fabs(p->alpha * p->r0) + fabs(p->beta * p->x0)))
        return HST_FAIL(error, HST_INVALID,
                        "the variance alpha r0 + beta x0 + gamma is %g; it cannot be negative",
                        variance);
    double horizon = setup->grid.horizon;
    double gap = (p->a1 - p->b2) / 2;
    double eigenvalue = (p->a1 + p->b2) / 2 + sqrt(fmax(0, gap * gap + p->b1 * p->a2));
    double log_growth = log1p(speed * horizon) + fmax(0, eigenvalue * horizon);
    double loading = 1 + fabs(p->alpha) + fabs(p->beta);
    double sigma = p->sigma1 + p->sigma2;
    double size = fabs(p->r0) + fabs(p->x0) + fabs(p->gamma) / loading +
                  horizon * (fabs(p->c1) + fabs(p->c2) + sigma * sigma * loading);
    double log_size = log1p(size) + 2 * log_growth + log(loading + horizon) + 5;
    return hst_setup_fits(setup, log_size, "the drift and the noise", error);
}

DESCRIBE(duffie_kan, .info.summary = "the two-factor affine short rate of Duffie and Kan",
         .info.formula = "dr = (a1 r + b1 X + c1) dt + sigma1 sqrt(V) dZ1, "
                         "dX = (a2 r + b2 X + c2) dt + sigma2 sqrt(V) dZ2, "
                         "V = max(alpha r + beta X + gamma, 0); the discount is exp(-integral)",
         .info.scheme = "an Euler step of the noise between two exact half steps of the drift",
         .info.bias = "none in the means; order 2 in the variances while V stays above 0, and "
                      "order 1 beyond: a skewness of 0.58 is 0.05 low after 16 steps over 2 years",
         COMPONENTS("r", "integral", "x"), NOISES("w1", "w2"), .needs.normals = 2,
         .needs.is_short = true, .check = duffie_kan_check);

#else

/* What is added to r, X and the integral, as weights of r, X and 1. */
typedef struct duffie_kan_change {
    lanes at[3][3];
} duffie_kan_change;

/* Gives a (weight + scale b). */
INLINE duffie_kan_change duffie_kan_product(duffie_kan_change a, real weight, real scale,
                                            duffie_kan_change b)
{
    duffie_kan_change product;
    UNROLL
    for (int i = 0; i < 3; i++) {
        UNROLL
        for (int j = 0; j < 3; j++)
            product.at[i][j] =
                weight * a.at[i][j] + scale * (a.at[i][0] * b.at[0][j] + a.at[i][1] * b.at[1][j]);
    }
    return product;
}

/* The drift's matrix exponential less 1, by four terms of its series and sixteen squarings. */
INLINE duffie_kan_change duffie_kan_flow(const duffie_kan_parameters *p, real time)
{
    real t = time * REAL(0x1p-16);
    duffie_kan_change drift = {{{p->a1 * t, p->b1 * t, p->c1 * t},
                                {p->a2 * t, p->b2 * t, p->c2 * t},
                                {vsplat(t), vsplat(0), vsplat(0)}}};
    duffie_kan_change flow = drift;
    for (int term = 4; term > 1; term--)
        flow = duffie_kan_product(drift, 1, 1 / (real)term, flow);
    for (int i = 0; i < 16; i++)
        flow = duffie_kan_product(flow, 2, 1, flow);
    return flow;
}

typedef struct duffie_kan_state {
    duffie_kan_change half_step;
    long_sum r, x, integral;
    lanes complement;
} duffie_kan_state;

INLINE lanes duffie_kan_row(const lanes *weights, lanes r, lanes x)
{
    return vfma(weights[0], r, vfma(weights[1], x, weights[2]));
}

INLINE void duffie_kan_drift(duffie_kan_state *s, const step_input *in)
{
    lanes r = s->r.high;
    lanes x = s->x.high;
    accumulate(in, &s->r, duffie_kan_row(s->half_step.at[0], r, x));
    accumulate(in, &s->x, duffie_kan_row(s->half_step.at[1], r, x));
    accumulate(in, &s->integral, duffie_kan_row(s->half_step.at[2], r, x));
}

MODEL_START(duffie_kan)
{
    s->half_step = duffie_kan_flow(p, in->dt / 2);
    s->complement = vsqrt((1 - p->rho) * (1 + p->rho));
    s->r = long_sum_of(out[0] = p->r0);
    s->integral = long_sum_of(out[1] = vsplat(0));
    s->x = long_sum_of(out[2] = p->x0);
}

MODEL_STEP(duffie_kan)
{
    duffie_kan_drift(s, in);
    lanes variance = vmax(p->alpha * s->r.high + p->beta * s->x.high + p->gamma, vsplat(0));
    lanes deviation = vsqrt(variance) * in->root_dt;
    lanes shock = p->rho * in->normal[0] + s->complement * in->normal[1];
    accumulate(in, &s->r, p->sigma1 * deviation * in->normal[0]);
    accumulate(in, &s->x, p->sigma2 * deviation * shock);
    duffie_kan_drift(s, in);
    out[0] = s->r.high;
    out[1] = s->integral.high;
    out[2] = s->x.high;
}

#endif
