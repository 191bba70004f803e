/* The Jacobi, or Wright-Fisher, diffusion on [0, 1]. A step is a beta variate with the true mean m
 * and variance, so a long one has the stationary law. The variance solves
 * Var' = sigma^2 m (1 - m) - (2 kappa + sigma^2) Var. */
#include "simulate/models/portable/parameters.h"

#define JACOBI_PARAMETERS(P)                       \
    REVERSION_PARAMETERS(P, 1, 0.5, BETWEEN(0, 1)) \
    SIGMA_PARAMETER(P, 0.5)                        \
    P(x0, NUMBER(0.5, BETWEEN(0, 1)), "the value at time 0")
MODEL_PARAMETERS(jacobi, JACOBI_PARAMETERS);

#if DESCRIBING

DESCRIBE(jacobi, .info.summary = "the Jacobi diffusion, which stays in [0, 1]",
         .info.formula = "dX = kappa (theta - X) dt + sigma sqrt(X (1 - X)) dW",
         .info.scheme = "beta steps with the true mean and variance",
         .info.bias =
             "none in the mean, the variance or the stationary law; order 2 in the skewness, "
             "which from 0.9 with theta 0.3 and sigma 1 is 0.02 high at time 1 after 4 steps",
         COMPONENTS("x"));

#else

#include "numeric/portable/gamma.h"

typedef struct jacobi_state {
    lanes x, rest; /* 1 - X is kept too, for its digits near 1 */
    lanes pull;
    /* A step's variance is own x (1 - x) + mixed (x (1 - theta) + (1 - x) theta) + stationary. */
    lanes own, mixed, stationary;
} jacobi_state;

MODEL_START(jacobi)
{
    lanes reversion = p->kappa * in->dt;
    lanes noise = p->sigma * p->sigma * in->dt;
    lanes decay = vexp(-reversion);
    lanes flat = noise * mean_decay(noise + 2 * reversion);
    lanes once = noise * mean_decay(noise + reversion) * decay;
    s->x = p->x0;
    s->rest = 1 - p->x0;
    s->pull = -vexpm1(-reversion);
    s->own = -vexpm1(-noise) * decay * decay;
    s->mixed = vselect(reversion > 0, vmax(once - s->own, vsplat(0)), vsplat(0));
    lanes stationary = vselect(reversion > 0, vmax(flat - once - s->mixed, vsplat(0)), vsplat(0));
    s->stationary = p->theta * (1 - p->theta) * stationary;
    out[0] = p->x0;
}

MODEL_STEP(jacobi)
{
    lanes variance = s->own * s->x * s->rest +
                     s->mixed * (s->x * (1 - p->theta) + s->rest * p->theta) + s->stationary;
    lanes x = vfma(s->pull, p->theta - s->x, s->x);
    lanes rest = vfma(s->pull, (1 - p->theta) - s->rest, s->rest);
    /* Noise under the mean's rounding is left out, which also keeps the shapes finite. */
    mask is_noisy = (variance > x * rest * (EPSILON * EPSILON)) & (x * rest > TINY);
    lanes total = vselect(is_noisy, vmax(x * rest / variance - 1, vsplat(EPSILON)), vsplat(1));

    lanes log_up;
    lanes log_down;
    lanes up = draw_gamma_parts(&in->random, is_noisy, vmax(total * x, vsplat(TINY)), &log_up);
    lanes down =
        draw_gamma_parts(&in->random, is_noisy, vmax(total * rest, vsplat(TINY)), &log_down);
    lanes top = vmax(log_up, log_down);
    x = vselect(is_noisy, vmax(up, vsplat(TINY)) * vexp(log_up - top), x);
    rest = vselect(is_noisy, vmax(down, vsplat(TINY)) * vexp(log_down - top), rest);
    s->rest = rest / (x + rest);
    s->x = x / (x + rest);
    out[0] = vmin(s->x, vsplat(1));
}

#endif
