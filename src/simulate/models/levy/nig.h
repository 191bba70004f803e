/* Normal inverse Gaussian (Barndorff-Nielsen, 1997): Brownian motion with drift on an inverse
 * Gaussian clock. */
#define NIG_PARAMETERS(P)                                                              \
    P(alpha, NUMBER(15, BETWEEN(1e-9, 1e9)), "the steepness of the tails")             \
    P(beta, NUMBER(-5, BETWEEN(-1e9, 1e9)), "the asymmetry, between -alpha and alpha") \
    P(delta, NUMBER(0.5, BETWEEN(1e-9, 1e9)), "the scale over a unit of time")
MODEL_PARAMETERS(nig, NIG_PARAMETERS);

#if DESCRIBING

/* The margin keeps the two apart in f32. */
static hst_status nig_check(const void *values, const hst_setup *setup, hst_error *error)
{
    (void)setup;
    const nig_parameters *p = values;
    if (fabs(p->beta) <= 0.999999 * p->alpha)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID,
                    "beta is %.9g and alpha is %.9g; |beta| must be at most 0.999999 alpha",
                    p->beta, p->alpha);
}

static bool nig_limits(const hst_setup *setup, const hst_model_needs *needs, hst_limit *limits)
{
    (void)needs;
    for (int side = 0; side < 2; side++) {
        hst_limit_weigh(&limits[side], setup, "beta", side ? -1 : 1);
        hst_limit_weigh(&limits[side], setup, "alpha", -0.999999);
    }
    return true;
}

DESCRIBE(nig, .info.summary = "the normal inverse Gaussian process, with no drift added",
         .info.formula = "X = beta I + W(I), I the ig process with gamma = sqrt(alpha^2 - beta^2)",
         .info.scheme = "inverse Gaussian steps of the clock, then Gaussian ones",
         .info.exact = true, COMPONENTS("x"), .needs.normals = 1, .check = nig_check,
         .limits = nig_limits, .needs.has_draws = true);

#else

#include "numeric/portable/inverse_gaussian.h"
#include "numeric/portable/long_sum.h"

typedef struct nig_state {
    long_sum x;
    lanes mean, shape;
} nig_state;

MODEL_START(nig)
{
    lanes rate = vsqrt((p->alpha - p->beta) * (p->alpha + p->beta));
    s->mean = p->delta * in->dt / rate;
    s->shape = p->delta * in->dt * rate;
    s->x = long_sum_of(vsplat(0));
    out[0] = s->x.high;
}

MODEL_DRAW(nig)
{
    lanes span = s->mean * draw_inverse_gaussian(&in->random, EVERY_LANE, s->shape);
    lanes change = vfma(vsqrt(span), in->normal[0], p->beta * span);
    return vcomplex_of(change, vsplat(0));
}

MODEL_STEP(nig)
{
    long_sum_add(&s->x, EVERY_LANE, DRAWN(nig).re);
    out[0] = s->x.high;
}

#endif
