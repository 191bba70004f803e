/* The lists of coefficients that a time series puts on its lags 1, 2, ... */
#ifndef HST_SIMULATE_MODELS_PORTABLE_LAGS_H
#define HST_SIMULATE_MODELS_PORTABLE_LAGS_H

/* A kernel on dual numbers has room for only its own, or its state would take gigabytes of stack.
 */
#if defined(TANGENTS) && defined(ORDER)
#define MAX_LAGS (ORDER + 1)
#else
#define MAX_LAGS 96
#endif

#define COEFFICIENT BETWEEN(-1e6, 1e6)
#define DEFAULT_BURN_IN 1000
#define MAX_BURN_IN 1000000
#define BURN_IN_PARAMETER(P)                                                                       \
    P(burn_in, INTEGER(DEFAULT_BURN_IN, BETWEEN(0, MAX_BURN_IN)),                                  \
      "the steps taken and dropped before the first value; from 1000 up, it is doubled until the " \
      "start is forgotten")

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
    if (value->low == 0 && value->high == 0 && !value->is_unseen && !value->keeps_lag)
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

/* Whether every mode of an autoregression shrinks by `factor` within so many steps. It does if it
 * is still stationary with that rate of decay taken out. */
static inline bool lags_decay_within(lag_list list, double steps, double factor)
{
    double ar[MAX_LAGS];
    for (int i = 0; i < list.shape.count; i++)
        ar[i] = lag_list_at(list, i) * pow(factor, (i + 1) / steps);
    return isfinite(lags_gain(ar, (int)list.shape.count));
}

/* Sets the burn-in that BURN_IN_PARAMETER describes. `forgets` is a check, which passes if the
 * parameter burn_in is long enough. Doubling keeps the result clear of rounding and of small
 * changes to the other parameters. */
static inline hst_status lags_choose_burn_in(const hst_setup *setup, hst_check *forgets,
                                             hst_model_needs *needs, hst_error *error)
{
    hst_setup trial = *setup;
    double *burn_in = &trial.lows[hst_setup_value(setup, "burn_in") - setup->values];
    while (*burn_in >= DEFAULT_BURN_IN) {
        hst_status status = hst_setup_check(&trial, forgets, NULL);
        if (status == HST_OK)
            break;
        if (status != HST_INVALID)
            return HST_FAIL_MEMORY(error, "a parameter");
        if (*burn_in == MAX_BURN_IN)
            return HST_FAIL(error, HST_INVALID,
                            "%s is so near a unit root that it does not forget its start in the "
                            "longest burn_in, %d steps",
                            setup->model->name, MAX_BURN_IN);
        *burn_in = fmin(2 * *burn_in, MAX_BURN_IN);
    }
    needs->burn_in = (int64_t)*burn_in;
    return HST_OK;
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

/* Two limits that hold a coefficient within `most` of 0, if it lies on a GPU. It is then the only
 * one of its list. */
static inline void lags_limit_size(const hst_setup *setup, const char *name, double most,
                                   hst_limit *limits)
{
    for (int side = 0; side < 2 && hst_setup_value(setup, name)->is_unseen; side++) {
        hst_limit_weigh(&limits[side], setup, name, side ? -1 : 1);
        limits[side].most = most;
    }
}

/* Checks see only the corners of ranges. Past two lags, a series that is stationary at all of those
 * need not be so between them, unless the coefficients are this small. */
static inline hst_status lags_check_inner(const hst_setup *setup, const char *name, lag_list list,
                                          hst_error *error)
{
    if (list.shape.count > 2 && hst_setup_has_inner(setup, name) && lag_list_size(list) >= 1)
        return HST_FAIL(error, HST_INVALID,
                        "the sizes of %s add up to %.15g; with ranges among over two lags that "
                        "must be under 1, so that every draw is stationary",
                        name, lag_list_size(list));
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
