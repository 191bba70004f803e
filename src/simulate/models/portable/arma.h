/* A(L) X = M(L) e, for A = (1 - ar(L)) (1 - seasonal_ar(L^period)) and M likewise with plus signs.
 *
 * It runs as a lattice and ladder (Gray and Markel, 1973). The state is the backward prediction
 * errors of the autoregression e / A(L). In the stationary law these are independent, so a path
 * starts in that law exactly, and from coefficients of its own. */
#ifndef HST_SIMULATE_MODELS_PORTABLE_ARMA_H
#define HST_SIMULATE_MODELS_PORTABLE_ARMA_H

#include "simulate/models/portable/lags.h"

#define AR_PARAMETER(P, standard) \
    P(ar, LIST(standard, COEFFICIENT), "the weights of earlier values, which must be stationary")
#define MA_PARAMETER(P, standard) \
    P(ma, LIST(standard, COEFFICIENT), "the weights of earlier shocks, which are added")
#define SHOCK_PARAMETER(P) P(sigma, NUMBER(1, NOT_NEGATIVE), "the standard deviation of a shock")

#define ARMA_MAX_SUMS 3
#define DIFFERENCES_PARAMETER(P, standard) \
    P(d, INTEGER(standard, BETWEEN(0, ARMA_MAX_SUMS)), "the order of differencing; sums begin at 0")

/* The table has three rows for A, then three for M: the plain shape, the seasonal one, and their
 * product. A path weighs each row by its own scales. */
#define ARMA_ROWS 3

#if DESCRIBING

typedef struct arma_polynomial {
    lag_list plain, seasonal;
} arma_polynomial;

typedef struct arma_terms {
    arma_polynomial ar, ma;
    int64_t period;
    int64_t least_order;
    double sigma;
    double sums; /* running sums that the model takes of the result */
} arma_terms;

static inline int64_t arma_degree(arma_polynomial polynomial, int64_t period)
{
    return polynomial.plain.shape.count + period * polynomial.seasonal.shape.count;
}

static inline int64_t arma_order(const arma_terms *terms)
{
    return hst_max(hst_max(1, terms->least_order), hst_max(arma_degree(terms->ar, terms->period),
                                                           arma_degree(terms->ma, terms->period)));
}

/* `rows` comes as zeros. */
static inline void arma_fill_rows(arma_polynomial polynomial, int64_t period, int64_t order,
                                  double *rows)
{
    hst_list plain = polynomial.plain.shape;
    hst_list seasonal = polynomial.seasonal.shape;
    for (int64_t i = 0; i < plain.count; i++)
        rows[i] = plain.numbers[i];
    for (int64_t j = 0; j < seasonal.count; j++) {
        int64_t lag = (j + 1) * period;
        rows[order + lag - 1] = seasonal.numbers[j];
        for (int64_t i = 0; i < plain.count; i++)
            rows[2 * order + lag + i] += plain.numbers[i] * seasonal.numbers[j];
    }
}

static inline hst_status arma_check(arma_terms terms, const hst_setup *setup, hst_error *error)
{
    int64_t order = arma_order(&terms);
    HST_TRY(lags_check_order(order, error));
    HST_TRY(lags_check_inner(setup, "ar", terms.ar.plain, error));
    HST_TRY(lags_check_inner(setup, "seasonal_ar", terms.ar.seasonal, error));
    double ar[ARMA_ROWS * MAX_LAGS] = {0};
    arma_fill_rows(terms.ar, terms.period, order, ar);
    double plain = terms.ar.plain.scale;
    double seasonal = terms.ar.seasonal.scale;
    for (int64_t i = 0; i < order; i++)
        ar[i] = plain * ar[i] + seasonal * (ar[order + i] - plain * ar[2 * order + i]);
    double gain = 1;
    HST_TRY(lags_check_stationary(setup, ar, (int)order,
                                  seasonal != 0 ? "ar and seasonal_ar" : "ar", &gain, error));
    double size = 8 * fmax(1, terms.sigma) * sqrt(gain) * (1 + lag_list_size(terms.ma.plain)) *
                  (1 + lag_list_size(terms.ma.seasonal));
    return hst_setup_fits(setup, log(size) + terms.sums * log((double)setup->grid.steps),
                          "sigma and the coefficients", error);
}

static inline bool arma_limits(const hst_setup *setup, const hst_model_needs *needs,
                               hst_limit *limits)
{
    (void)needs;
    double epsilon = setup->grid.dtype == HST_F32 ? FLT_EPSILON : DBL_EPSILON;
    lags_limit_size(setup, "ar", 1 - 32 * epsilon, limits);
    return true;
}

static inline hst_status arma_prepare(arma_terms terms, hst_model_needs *needs, hst_error *error)
{
    int64_t order = arma_order(&terms);
    needs->order = (int)order;
    needs->is_linear = true;
    bool is_moving_average = arma_degree(terms.ar, terms.period) == 0;
    needs->affine.is_affine &= order == 1 || (is_moving_average && order <= SCAN_SHORTEST_RUN);
    needs->affine.levels += (int)terms.sums;
    HST_TRY(hst_needs_add_table(needs, order * ARMA_ROWS * 2, error));
    arma_fill_rows(terms.ar, terms.period, order, needs->table);
    arma_fill_rows(terms.ma, terms.period, order, needs->table + ARMA_ROWS * order);
    return HST_OK;
}

#else

typedef struct arma {
    lanes partial[MAX_LAGS]; /* the partial autocorrelations */
    lanes tap[MAX_LAGS + 1];
    lanes backward[MAX_LAGS + 1];
} arma;

/* Coefficient i of (1 + plain P(L)) (1 + seasonal S(L)) - 1. */
INLINE lanes arma_product(const step_input *in, int row, int i, lanes plain, lanes seasonal)
{
    int64_t at = (int64_t)row * in->order + i;
    return plain * table_at(in, at) + seasonal * (table_at(in, at + in->order) +
                                                  plain * table_at(in, at + in->order + in->order));
}

/* Takes the autoregression down from m + 1 lags to m, and the highest backward error out of M.
 * It gives the factor by which the error of prediction grows in variance. */
INLINE lanes arma_step_down(arma *filter, int m)
{
    lanes *ar = filter->partial;
    for (int i = 0; i <= m; i++)
        filter->tap[m - i] = vfma(filter->tap[m + 1], ar[i], filter->tap[m - i]);
    lanes growth = 1 / vmax((1 - ar[m]) * (1 + ar[m]), vsplat(EPSILON));
    for (int i = 0; i < (m + 1) / 2; i++) {
        lanes low = ar[i];
        lanes high = ar[m - 1 - i];
        ar[i] = vfma(ar[m], high, low) * growth;
        ar[m - 1 - i] = vfma(ar[m], low, high) * growth;
    }
    return growth;
}

/* The work grows as the order squared, which is too much for a GPU to unroll. So it is done in
 * memory of its own, and only the copy has the constant indices that keep a state in registers. */
INLINE void arma_start_seasonal(arma *filter, step_input *in, lanes ar, lanes ma, lanes seasonal_ar,
                                lanes seasonal_ma)
{
    int order = in->order;
    arma work;
    work.tap[0] = vsplat(1);
    for (int i = 0; i < order; i++) {
        work.partial[i] = -arma_product(in, 0, i, -ar, -seasonal_ar);
        work.tap[i + 1] = arma_product(in, ARMA_ROWS, i, ma, seasonal_ma);
    }
    lanes variance = vsplat(1);
    for (int m = order - 1; m >= 0; m--) {
        variance *= arma_step_down(&work, m);
        work.backward[m] = vsqrt(variance);
    }
    /* Upwards, so that zeros at the end of a list change no path. */
    for (int m = 0; m < order; m++)
        work.backward[m] *= draw_normal(&in->random, EVERY_LANE);
    filter->tap[0] = work.tap[0];
    GPU_UNROLL
    for (int m = 0; m < order; m++) {
        filter->partial[m] = work.partial[m];
        filter->tap[m + 1] = work.tap[m + 1];
        filter->backward[m] = work.backward[m];
    }
}

INLINE void arma_start(arma *filter, step_input *in, lanes ar, lanes ma)
{
    arma_start_seasonal(filter, in, ar, ma, vsplat(0), vsplat(0));
}

INLINE lanes arma_step(arma *filter, int order, lanes shock)
{
    lanes forward = shock;
    lanes value = vsplat(0);
    GPU_UNROLL
    for (int m = order - 1; m >= 0; m--) {
        forward = vfma(filter->partial[m], filter->backward[m], forward);
        filter->backward[m + 1] = vfma(-filter->partial[m], forward, filter->backward[m]);
        value = vfma(filter->tap[m + 1], filter->backward[m + 1], value);
    }
    filter->backward[0] = forward;
    return vfma(filter->tap[0], forward, value);
}

/* For one lag; or for a moving average, whose state a run replaces. */
INLINE void arma_scan(arma *filter, int order, scan_visit *scan)
{
    GPU_UNROLL
    for (int m = 0; m < order; m++)
        scan_scaled(scan, 0, &filter->backward[m], filter->partial[0]);
}

/* The running sums that undo ordinary differences. */
typedef struct running_sums {
    lanes sum[ARMA_MAX_SUMS];
} running_sums;

INLINE void running_sums_start(running_sums *sums)
{
    UNROLL
    for (int i = 0; i < ARMA_MAX_SUMS; i++)
        sums->sum[i] = vsplat(0);
}

INLINE lanes running_sums_step(running_sums *sums, real count, lanes value)
{
    UNROLL
    for (int i = 0; i < ARMA_MAX_SUMS; i++)
        if ((real)i < count)
            value = sums->sum[i] += value;
    return value;
}

#endif
#endif
