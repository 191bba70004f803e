/* The lists of coefficients that a time series puts on its lags 1, 2, ... */
#ifndef HST_SIMULATE_MODELS_PORTABLE_LAGS_H
#define HST_SIMULATE_MODELS_PORTABLE_LAGS_H

#define MAX_LAGS 96

#define COEFFICIENT BETWEEN(-1e6, 1e6)
#define BURN_IN_PARAMETER(P) \
    P(burn_in, INTEGER(1000, BETWEEN(0, 1e6)), "the steps taken and dropped before the first value")

#if DESCRIBING

#include <float.h>

/* Each coefficient is `scale`, which may vary from path to path, times its place in the shape. */
typedef struct lag_list {
    hst_list shape;
    double scale;
} lag_list;

/* A list that is 0 on every path takes no lag. */
static inline lag_list lag_list_of(const hst_setup *setup, const char *name, double scale)
{
    const hst_value *value = hst_setup_value(setup, name);
    if (value->low == 0 && value->high == 0)
        return (lag_list){0};
    return (lag_list){hst_setup_list(setup, name), scale};
}

static inline double lag_list_at(lag_list list, int64_t index)
{
    return index < list.shape.count ? list.scale * list.shape.numbers[index] : 0;
}

static inline double lag_list_sum(lag_list list)
{
    double sum = 0;
    for (int64_t i = 0; i < list.shape.count; i++)
        sum += lag_list_at(list, i);
    return sum;
}

static inline double lag_list_size(lag_list list)
{
    double size = 0;
    for (int64_t i = 0; i < list.shape.count; i++)
        size += fabs(lag_list_at(list, i));
    return size;
}

static inline hst_status lags_check_order(int64_t order, hst_error *error)
{
    if (order > MAX_LAGS)
        return HST_FAIL(error, HST_INVALID,
                        "the coefficients reach back %" PRId64 " steps; the most is %d", order,
                        MAX_LAGS);
    return HST_OK;
}

/* The variance of an autoregression over that of its shocks, or infinity if it is not stationary.
 * The Durbin-Levinson recursion, run backwards, leaves the partial autocorrelations in `ar`. */
static inline double lags_gain(double *ar, int order)
{
    double gain = 1;
    for (int m = order - 1; m >= 0; m--) {
        double rest = (1 - ar[m]) * (1 + ar[m]);
        if (!(rest > 0))
            return INFINITY;
        gain /= rest;
        for (int i = 0, j = m - 1; i <= j; i++, j--) {
            double low = ar[i];
            double high = ar[j];
            ar[i] = (low + ar[m] * high) / rest;
            ar[j] = (high + ar[m] * low) / rest;
        }
    }
    return gain;
}

/* Refuses coefficients whose rounding, magnified by `condition`, could move the variance by 1%. */
static inline hst_status lags_check_margin(const hst_setup *setup, double condition,
                                           const char *names, hst_error *error)
{
    hst_dtype dtype = setup->grid.dtype;
    if (condition * (dtype == HST_F32 ? FLT_EPSILON : DBL_EPSILON) / 2 > 0.01)
        return HST_FAIL(error, HST_INVALID,
                        "with this %s the series is too near to a unit root for the digits of %s",
                        names, hst_dtype_name(dtype));
    return HST_OK;
}

/* Gives lags_gain, or refuses what is not safely stationary. It overwrites `ar`. */
static inline hst_status lags_check_stationary(const hst_setup *setup, double *ar, int order,
                                               const char *names, double *gain, hst_error *error)
{
    double size = lag_list_size((lag_list){{order, ar}, 1});
    *gain = lags_gain(ar, order);
    if (isinf(*gain))
        return HST_FAIL(error, HST_INVALID,
                        "with this %s the series is not stationary; the roots of "
                        "1 - c[1] z - c[2] z^2 - ... must lie outside the unit circle",
                        names);
    return lags_check_margin(setup, *gain * size, names, error);
}

#endif
#endif
