/* Two correlated Brownian motions from 0: the running sums of cgn. */
#include "simulate/noise/portable/correlated.h"

MODEL_PARAMETERS(cbm, CORRELATED_PARAMETERS);

#if DESCRIBING

DESCRIBE(cbm, .info.summary = "two correlated Brownian motions",
         .info.formula = "X1 = sigma W1, X2 = sigma (rho W1 + sqrt(1 - rho^2) W2)",
         .info.scheme = "the running sums of cgn", .info.exact = true, COMPONENTS("x1", "x2"),
         NOISES("w1", "w2"), .needs.normals = 2, .needs.is_short = true, AFFINE(1, 2));

#else

typedef struct cbm_state {
    correlated mix;
    lanes sums[2];
} cbm_state;

MODEL_START(cbm)
{
    s->mix = correlated_from(p->rho, p->sigma * in->root_dt);
    out[0] = out[1] = s->sums[0] = s->sums[1] = vsplat(0);
}

MODEL_STEP(cbm)
{
    s->sums[0] += in->normal[0];
    s->sums[1] += in->normal[1];
    correlated_mix(&s->mix, s->sums, out);
}

MODEL_SCAN(cbm)
{
    scan_sum(scan, 0, &s->sums[0]);
    scan_sum(scan, 0, &s->sums[1]);
}

#endif
