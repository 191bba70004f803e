/* The Gaussian moving average. It need not be invertible. */
#include "simulate/models/portable/arma.h"

#define MA_PARAMETERS(P) MA_PARAMETER(P, "0.5") SHOCK_PARAMETER(P)
MODEL_PARAMETERS(ma, MA_PARAMETERS);

#if DESCRIBING

static arma_terms ma_terms(const ma_parameters *p, const hst_setup *setup)
{
    return (arma_terms){.ma.plain = lag_list_of(setup, "ma", p->ma), .sigma = p->sigma};
}

static hst_status ma_check(const void *values, const hst_setup *setup, hst_error *error)
{
    return arma_check(ma_terms(values, setup), setup, error);
}

static hst_status ma_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                             hst_error *error)
{
    return arma_prepare(ma_terms(values, setup), needs, error);
}

DESCRIBE(ma, .info.summary = "the moving average MA(q)",
         .info.formula = "X[t] = sigma (Z[t] + sum ma[k] Z[t-k])",
         .info.scheme = "a filter that starts with q earlier shocks", .info.exact = true,
         NOISES("z"), .needs.normals = 1, .needs.is_short = true, .info.is_noise = true,
         COMPONENTS("x"), .check = ma_check, .limits = hst_no_limits, .prepare = ma_prepare,
         AFFINE(1, 0));

#else

typedef arma ma_state;

MODEL_START(ma)
{
    arma_start(s, in, vsplat(0), p->ma);
}

MODEL_STEP(ma)
{
    out[0] = p->sigma * arma_step(s, in->order, in->normal[0]);
}

MODEL_SCAN(ma)
{
    arma_scan(s, in->order, scan);
}

#endif
