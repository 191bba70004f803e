/* Variance gamma (Madan, Carr and Chang, 1998): Brownian motion with drift on a gamma clock. */
#include "simulate/models/portable/parameters.h"

#define VG_PARAMETERS(P)                                                        \
    P(theta, NUMBER(-0.14, ANY), "the drift on the gamma clock, which skews X") \
    SIGMA_PARAMETER(P, 0.12)                                                    \
    P(nu, NUMBER(0.2, POSITIVE), "the clock's variance over a unit of time")
MODEL_PARAMETERS(vg, VG_PARAMETERS);

#if DESCRIBING

DESCRIBE(vg, .info.summary = "the variance gamma process, with no drift added",
         .info.formula = "X = theta G + sigma W(G), G a gamma process of mean t and variance nu t",
         .info.scheme = "gamma steps of the clock, then Gaussian ones", .info.exact = true,
         COMPONENTS("x"), .needs.normals = 1, .needs.has_draws = true);

#else

#include "numeric/portable/gamma.h"
#include "numeric/portable/long_sum.h"

typedef struct vg_state {
    long_sum x;
    lanes shape;
} vg_state;

MODEL_START(vg)
{
    s->shape = in->dt / p->nu;
    s->x = long_sum_of(vsplat(0));
    out[0] = s->x.high;
}

MODEL_DRAW(vg)
{
    lanes span = p->nu * draw_gamma(&in->random, EVERY_LANE, s->shape);
    lanes change = vfma(p->sigma * vsqrt(span), in->normal[0], p->theta * span);
    return vcomplex_of(change, vsplat(0));
}

MODEL_STEP(vg)
{
    long_sum_add(&s->x, EVERY_LANE, DRAWN(vg).re);
    out[0] = s->x.high;
}

#endif
