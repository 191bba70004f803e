/* Linear fractional stable motion (Samorodnitsky and Taqqu, 1994, section 7.4), with the kernel
 * s^d, d = hurst - 1 / alpha, on steps of length 1.
 *
 * Each step of L is weighed by the kernel's mean over it, through portable/volterra.h. The newest
 * has a second, independent variate, which makes up the kernel's alpha-norm there. The convolution
 * itself diverges, so X is summed from its differences. The past is drawn at the start, in cells
 * that double in width; what lies beyond 16 horizons is a straight line of stable slope. */
#include "simulate/noise/portable/volterra.h"

#define LFSM_PARAMETERS(P)                                                               \
    P(alpha, NUMBER(1.7, BETWEEN(1, 2)), "the index of the tails; at 2, L is sqrt(2) W") \
    P(skew, NUMBER(0, BETWEEN(-1, 1)), "the skewness of L; 0 if alpha is under 1.01")    \
    P(hurst, NUMBER(0.7, BETWEEN(0.001, 0.999)),                                         \
      "the exponent of self-similarity: long memory above 1/alpha")                      \
    P(scale, NUMBER(1, NOT_NEGATIVE), "the scale of L(1), and not of X(1)")
MODEL_PARAMETERS(lfsm, LFSM_PARAMETERS);

#define LFSM_HORIZONS 16
#define LFSM_CELLS_PER_WIDTH 4

#if DESCRIBING

/* A variate passes e^(23 / alpha) with a chance of 1e-10, and its weight may be e^7. */
static hst_status lfsm_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const lfsm_parameters *p = values;
    if (p->alpha < 1.01 && p->skew != 0)
        return HST_FAIL(error, HST_INVALID,
                        "skew is %g; it must be 0 when alpha is under 1.01, and alpha is %g",
                        p->skew, p->alpha);
    double log_size = log1p(p->scale * pow(setup->grid.horizon, p->hurst)) + 23 / p->alpha + 7;
    return hst_setup_fits(setup, log_size, "scale and alpha", error);
}

/* The last cell may end at twice the reach. */
static hst_status lfsm_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                               hst_error *error)
{
    (void)values;
    (void)error;
    needs->order = volterra_order((2 * LFSM_HORIZONS + 1) * (double)setup->grid.steps);
    return HST_OK;
}

DESCRIBE(lfsm, .info.summary = "linear fractional stable motion",
         .info.formula = "X = int ((t-s)+^d - (-s)+^d) dL over all s < t, d = H - 1/alpha, "
                         "ln E e^(iuL) = -t |scale u|^alpha (1 - i skew sign(u) tan(pi alpha / 2))",
         .info.scheme = "the hybrid scheme on stable noise, with the whole past in growing cells",
         .info.bias =
             "none at hurst = 1/alpha; else the scale of X is off by up to 1% after one step, "
             "and 0.2% after 16",
         COMPONENTS("x"), .check = lfsm_check, .prepare = lfsm_prepare, .needs.has_draws = true);

#else

#include "numeric/portable/long_sum.h"
#include "numeric/portable/stable.h"

typedef struct lfsm_state {
    stable_law law;
    volterra changes;               /* of the kernel from one lag to the next, fed a step late */
    lanes newest, second, residual; /* weights */
    vcomplex last;                  /* the last step's two variates */
    long_sum x;
    lanes slope, unit;
} lfsm_state;

/* Adds the cells from a lag of 1 back, and gives the lag at which they end. */
INLINE real lfsm_draw_past(lfsm_state *s, step_input *in)
{
    lanes share[VOLTERRA_MAX_FACTORS]; /* a factor's mean decay over the cell's lags */
    lanes loss[VOLTERRA_MAX_FACTORS];  /* 1 - its decay across the cell */
    GPU_UNROLL
    for (int i = 0; i < in->order; i++) {
        share[i] = vsplat(1);
        loss[i] = s->changes.pull[i];
    }
    real lag = 1;
    real width = 1;
    while (lag < LFSM_HORIZONS * (real)in->steps) {
        lanes size = vpow(vsplat(width), 1 / s->law.alpha);
        for (int cell = 0; cell < LFSM_CELLS_PER_WIDTH; cell += 2) {
            vcomplex pair = draw_stable_pair(&in->random, EVERY_LANE, &s->law);
            GPU_UNROLL
            for (int i = 0; i < in->order; i++) {
                lanes decay = 1 - loss[i];
                s->changes.factor[i] += size * share[i] * vfma(decay, pair.im, pair.re);
                share[i] = vselect(share[i] > EPSILON, share[i] * decay * decay, vsplat(0));
            }
        }
        GPU_UNROLL
        for (int i = 0; i < in->order; i++) {
            share[i] *= 1 - loss[i] / 2;
            loss[i] *= 2 - loss[i];
        }
        lag += LFSM_CELLS_PER_WIDTH * width;
        width *= 2;
    }
    return lag;
}

MODEL_START(lfsm)
{
    lanes inverse = 1 / p->alpha;
    lanes d = p->hurst - inverse;
    s->law = stable_law_from(p->alpha, p->skew);
    s->newest = 1 / (1 + d);
    lanes excess = vexpm1(p->alpha * vlog1p(d) - vlog1p(p->alpha * d));
    s->residual = s->newest * vpow(vmax(excess, vsplat(0)), inverse);
    s->second = -s->newest;
    volterra_start(&s->changes, in->order, d, vsplat(1));
    GPU_UNROLL
    for (int i = 0; i < in->order; i++) {
        s->second += s->changes.weight[i];
        s->changes.weight[i] *= -s->changes.pull[i];
    }

    s->last = draw_stable_pair(&in->random, EVERY_LANE, &s->law);
    real lag = lfsm_draw_past(s, in);
    s->slope = d * vpow(vsplat(lag), p->hurst - 1) * vpow(p->alpha * (1 - p->hurst), -inverse) *
               draw_stable_pair(&in->random, EVERY_LANE, &s->law).re;
    s->unit = p->scale * vpow(vsplat(in->dt), p->hurst);
    s->x = long_sum_of(vsplat(0));
    out[0] = s->x.high;
}

MODEL_DRAW(lfsm)
{
    return draw_stable_pair(&in->random, EVERY_LANE, &s->law);
}

MODEL_STEP(lfsm)
{
    vcomplex next = DRAWN(lfsm);
    lanes earlier = volterra_step(&s->changes, in->order, s->last.re) + s->slope;
    lanes change = earlier + s->second * s->last.re + s->newest * next.re +
                   s->residual * (next.im - s->last.im);
    long_sum_add(&s->x, EVERY_LANE, change);
    s->last = next;
    out[0] = s->unit * s->x.high;
}

#endif
