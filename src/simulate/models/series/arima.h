/* The autoregressive integrated moving average (Box and Jenkins, 1970). */
#include "simulate/models/portable/arma.h"

#define ARIMA_PARAMETERS(P) \
    AR_PARAMETER(P, "0") MA_PARAMETER(P, "0") DIFFERENCES_PARAMETER(P, 1) SHOCK_PARAMETER(P)
MODEL_PARAMETERS(arima, ARIMA_PARAMETERS);

#if DESCRIBING

static arma_terms arima_terms(const arima_parameters *p, const hst_setup *setup)
{
    return (arma_terms){.ar.plain = lag_list_of(setup, "ar", p->ar),
                        .ma.plain = lag_list_of(setup, "ma", p->ma),
                        .sigma = p->sigma,
                        .sums = p->d};
}

static hst_status arima_check(const void *values, const hst_setup *setup, hst_error *error)
{
    return arma_check(arima_terms(values, setup), setup, error);
}

static hst_status arima_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                                hst_error *error)
{
    return arma_prepare(arima_terms(values, setup), needs, error);
}

DESCRIBE(arima, .info.summary = "ARIMA(p, d, q), which is ARMA for d = 0",
         .info.formula = "(1 - sum ar[k] L^k) (1 - L)^d X = sigma (1 + sum ma[k] L^k) Z",
         .info.scheme = "a lattice filter that starts in the stationary law, then d running sums",
         .info.exact = true, NOISES("z"), .needs.normals = 1, .needs.is_short = true,
         .info.is_noise = true, COMPONENTS("x"), .check = arima_check, .limits = arma_limits,
         .prepare = arima_prepare, AFFINE(1, ARMA_MAX_SUMS));

#else

typedef struct arima_state {
    arma filter;
    running_sums sums;
} arima_state;

MODEL_START(arima)
{
    arma_start(&s->filter, in, p->ar, p->ma);
    running_sums_start(&s->sums);
}

MODEL_STEP(arima)
{
    lanes value = p->sigma * arma_step(&s->filter, in->order, in->normal[0]);
    out[0] = running_sums_step(&s->sums, first_lane(p->d), value);
}

MODEL_SCAN(arima)
{
    arma_scan(&s->filter, in->order, scan);
    UNROLL
    for (int i = 0; i < ARMA_MAX_SUMS; i++)
        scan_sum(scan, 1 + i, &s->sums.sum[i]);
}

#endif
