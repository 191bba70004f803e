/* The stationary Gaussian autoregression. */
#include "simulate/models/portable/arma.h"

#define AR_PARAMETERS(P) AR_PARAMETER(P, "0.5") SHOCK_PARAMETER(P)
MODEL_PARAMETERS(ar, AR_PARAMETERS);

#if DESCRIBING

static arma_terms ar_terms(const ar_parameters *p, const hst_setup *setup)
{
    return (arma_terms){.ar.plain = lag_list_of(setup, "ar", p->ar), .sigma = p->sigma};
}

static hst_status ar_check(const void *values, const hst_setup *setup, hst_error *error)
{
    return arma_check(ar_terms(values, setup), setup, error);
}

static hst_status ar_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                             hst_error *error)
{
    return arma_prepare(ar_terms(values, setup), needs, error);
}

DESCRIBE(ar, .info.summary = "the autoregression AR(p)",
         .info.formula = "X[t] = sum ar[k] X[t-k] + sigma Z[t]",
         .info.scheme = "a lattice filter that starts in the stationary law", .info.exact = true,
         NOISES("z"), .needs.normals = 1, .needs.is_short = true, .info.is_noise = true,
         COMPONENTS("x"), .check = ar_check, .limits = arma_limits, .prepare = ar_prepare,
         AFFINE(1, 0));

#else

typedef arma ar_state;

MODEL_START(ar)
{
    arma_start(s, in, p->ar, vsplat(0));
}

MODEL_STEP(ar)
{
    out[0] = p->sigma * arma_step(s, in->order, in->normal[0]);
}

MODEL_SCAN(ar)
{
    arma_scan(s, in->order, scan);
}

#endif
