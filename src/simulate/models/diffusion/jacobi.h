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
#include "simulate/models/portable/accumulate.h"

typedef struct jacobi_state {
    long_sum x, rest; /* 1 - X is kept too, for its digits near 1 */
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
    s->x = long_sum_of(p->x0);
    s->rest = long_sum_of(1 - p->x0);
    s->pull = -vexpm1(-reversion);
    s->own = -vexpm1(-noise) * decay * decay;
    s->mixed = vselect(reversion > 0, vmax(once - s->own, vsplat(0)), vsplat(0));
    lanes stationary = vselect(reversion > 0, vmax(flat - once - s->mixed, vsplat(0)), vsplat(0));
    s->stationary = p->theta * (1 - p->theta) * stationary;
    out[0] = p->x0;
}

MODEL_STEP(jacobi)
{
    lanes x = s->x.high;
    lanes rest = s->rest.high;
    lanes variance =
        s->own * x * rest + s->mixed * (x * (1 - p->theta) + rest * p->theta) + s->stationary;
    lanes change = s->pull * (p->theta * rest - (1 - p->theta) * x);
    x = vfma(s->pull, p->theta - x, x);
    rest = vfma(s->pull, (1 - p->theta) - rest, rest);
    /* Noise under the mean's rounding is left out, which also keeps the shapes finite. */
    mask is_noisy = (variance > x * rest * (EPSILON * EPSILON)) & (x * rest > TINY);
    lanes total = vselect(is_noisy, vmax(x * rest / variance - 1, vsplat(EPSILON)), vsplat(1));

    gamma_parts up = draw_gamma_parts(&in->random, is_noisy, vmax(total * x, vsplat(TINY)));
    gamma_parts down = draw_gamma_parts(&in->random, is_noisy, vmax(total * rest, vsplat(TINY)));
    lanes shock = (up.excess * rest - down.excess * x) / (up.scaled + down.scaled);
    /* That holds for shapes from 1. A smaller one makes a large change, for which 1 stands. */
    shock = vselect(total * vmin(x, rest) < 1, vsplat(1), shock);
    change += vselect(is_noisy, shock, vsplat(0));

    lanes top = vmax(up.log_factor, down.log_factor);
    x = vselect(is_noisy, vmax(up.scaled, vsplat(TINY)) * vexp(up.log_factor - top), x);
    rest = vselect(is_noisy, vmax(down.scaled, vsplat(TINY)) * vexp(down.log_factor - top), rest);
    accumulate_positive(in, &s->rest, -change, rest / (x + rest));
    out[0] = vmin(accumulate_positive(in, &s->x, change, x / (x + rest)), vsplat(1));
}

#endif
