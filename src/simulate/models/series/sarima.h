/* The multiplicative seasonal ARIMA (Box and Jenkins, 1970). */
#include "simulate/models/portable/arma.h"

#define SARIMA_MAX_SUMS 2

#define SARIMA_PARAMETERS(P)                                                                     \
    AR_PARAMETER(P, "0")                                                                         \
    MA_PARAMETER(P, "0")                                                                         \
    DIFFERENCES_PARAMETER(P, 0)                                                                  \
    P(seasonal_ar, LIST("0", COEFFICIENT), "as ar, at lags of whole periods")                    \
    P(seasonal_ma, LIST("0", COEFFICIENT), "as ma, at lags of whole periods")                    \
    P(seasonal_d, INTEGER(1, BETWEEN(0, SARIMA_MAX_SUMS)), "the order of seasonal differencing") \
    P(period, INTEGER(12, BETWEEN(1, MAX_LAGS)),                                                 \
      "the steps in a season; no product of lags may reach back past 96")                        \
    SHOCK_PARAMETER(P)
MODEL_PARAMETERS(sarima, SARIMA_PARAMETERS);

#if DESCRIBING

static arma_terms sarima_terms(const sarima_parameters *p, const hst_setup *setup)
{
    return (arma_terms){.ar.plain = lag_list_of(setup, "ar", p->ar),
                        .ma.plain = lag_list_of(setup, "ma", p->ma),
                        .ar.seasonal = lag_list_of(setup, "seasonal_ar", p->seasonal_ar),
                        .ma.seasonal = lag_list_of(setup, "seasonal_ma", p->seasonal_ma),
                        .period = (int64_t)p->period,
                        .least_order = p->seasonal_d > 0 ? (int64_t)p->period : 0,
                        .sigma = p->sigma,
                        .sums = p->d + p->seasonal_d};
}

static hst_status sarima_check(const void *values, const hst_setup *setup, hst_error *error)
{
    return arma_check(sarima_terms(values, setup), setup, error);
}

static hst_status sarima_prepare(const void *values, const hst_setup *setup, hst_model_needs *needs,
                                 hst_error *error)
{
    return arma_prepare(sarima_terms(values, setup), needs, error);
}

DESCRIBE(sarima, .info.summary = "seasonal ARIMA",
         .info.formula =
             "(1 - sum ar[k] L^k) (1 - sum seasonal_ar[k] S^k) (1 - L)^d (1 - S)^seasonal_d X = "
             "sigma (1 + sum ma[k] L^k) (1 + sum seasonal_ma[k] S^k) Z, S = L^period",
         .info.scheme = "a lattice filter that starts in the stationary law, then running sums",
         .info.exact = true, NOISES("z"), .needs.normals = 1, .info.is_noise = true,
         COMPONENTS("x"), .check = sarima_check, .prepare = sarima_prepare);

#else

typedef struct sarima_state {
    arma filter;
    running_sums sums;
    lanes seasons[SARIMA_MAX_SUMS][MAX_LAGS]; /* each sum's last period, the oldest first */
} sarima_state;

MODEL_START(sarima)
{
    arma_start_seasonal(&s->filter, in, p->ar, p->ma, p->seasonal_ar, p->seasonal_ma);
    running_sums_start(&s->sums);
    UNROLL
    for (int sum = 0; sum < SARIMA_MAX_SUMS; sum++) {
        GPU_UNROLL
        for (int i = 0; i < in->order; i++)
            s->seasons[sum][i] = vsplat(0);
    }
}

/* The values move up, since an index that is not a constant would put a GPU's state in memory. */
INLINE lanes sarima_seasonal_sum(lanes *season, int order, int period, lanes value)
{
    value += season[0];
    GPU_UNROLL
    for (int i = 1; i < order; i++)
        season[i - 1] = i < period ? season[i] : value;
    season[order - 1] = value;
    return value;
}

MODEL_STEP(sarima)
{
    lanes value = p->sigma * arma_step(&s->filter, in->order, in->normal[0]);
    UNROLL
    for (int sum = 0; sum < SARIMA_MAX_SUMS; sum++)
        if ((real)sum < first_lane(p->seasonal_d))
            value =
                sarima_seasonal_sum(s->seasons[sum], in->order, (int)first_lane(p->period), value);
    out[0] = running_sums_step(&s->sums, first_lane(p->d), value);
}

#endif
