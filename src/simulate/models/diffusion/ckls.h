/* The short rate of Chan, Karolyi, Longstaff and Sanders (1992), 1/2 <= gamma <= 2. The drift and
 * the noise each have an exact step, and neither can make X negative. */
#include "simulate/models/portable/accumulate.h"
#include "simulate/models/portable/cev.h"
#include "simulate/models/portable/parameters.h"

#define CKLS_PARAMETERS(P)                                                       \
    P(a, NUMBER(0.04, NOT_NEGATIVE), "the drift at 0")                           \
    P(b, NUMBER(-1, ANY), "the slope of the drift: negative for mean reversion") \
    SIGMA_PARAMETER(P, 0.5)                                                      \
    P(gamma, NUMBER(0.75, BETWEEN(0.5, 2)), "the elasticity of the noise")       \
    P(x0, NUMBER(0.04, NOT_NEGATIVE), "the value at time 0")
MODEL_PARAMETERS(ckls, CKLS_PARAMETERS);

#if DESCRIBING

static hst_status ckls_check(const void *values, const hst_setup *setup, hst_error *error)
{
    const ckls_parameters *p = values;
    double horizon = setup->grid.horizon;
    double log_mean = log1p(p->x0 + p->a * horizon) + fmax(0, p->b * horizon);
    return hst_setup_fits(setup, log_mean + 15, "x0, a and b", error);
}

DESCRIBE(ckls, .info.summary = "the Chan-Karolyi-Longstaff-Sanders diffusion",
         .info.formula = "dX = (a + b X) dt + sigma X^gamma dW",
         .info.scheme = "an exact cev step between two exact half steps of the drift (Strang)",
         .info.bias = "none in the mean for gamma up to 1; order 2 while X stays clear of 0: the "
                      "variance at time 1 is 1% low after 4 steps at gamma 0.5 and sigma 0.2",
         COMPONENTS("x"), NOISES("w"), .needs.normals = 2, .check = ckls_check,
         .limits = hst_no_limits);

#else

typedef struct ckls_state {
    long_sum x;
    lanes log_clock;
    lanes growth, gain; /* half a step of the drift adds growth X + gain */
} ckls_state;

/* Added to X alone, the gain would round the same way step after step. */
INLINE lanes ckls_drift(ckls_state *s, const step_input *in)
{
    lanes change = vfma(s->growth, s->x.high, s->gain);
    return accumulate_positive(in, &s->x, change, vmax(s->x.high + change, vsplat(0)));
}

MODEL_START(ckls)
{
    s->x = long_sum_of(p->x0);
    s->log_clock = 2 * finite_logarithm(p->sigma * in->root_dt);
    s->growth = vexpm1(p->b * in->dt / 2);
    s->gain = p->a * in->dt / 2 * mean_decay(-p->b * in->dt / 2);
    out[0] = p->x0;
}

MODEL_STEP(ckls)
{
    lanes b = 1 - p->gamma;
    lanes x = ckls_drift(s, in);
    lanes v = cev_variance(s->log_clock - 2 * b * vlog_finite(vmax(x, vsplat(TINY))));
    lanes step = cev_log_step(&in->random, b, v, in->normal[0], in->normal[1]);
    /* Near 1 a GPU's exponential errs to one side, which would add up over the steps. */
    mask is_fall = step < REAL(-0.5);
    lanes fallen = vany(is_fall) ? x * vexp(step) : x;
    lanes growth = vexpm1(step);
    accumulate_positive(in, &s->x, x * growth, vselect(is_fall, fallen, vfma(x, growth, x)));
    out[0] = ckls_drift(s, in);
}

#endif
