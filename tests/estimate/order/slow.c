#include "estimate/order/slow.h"

#include <math.h>
#include <stdlib.h>

static double correlation_of(const double *x, const double *y, int64_t count)
{
    double x_mean = 0;
    double y_mean = 0;
    for (int64_t i = 0; i < count; i++) {
        x_mean += x[i] / (double)count;
        y_mean += y[i] / (double)count;
    }
    double xx = 0;
    double yy = 0;
    double xy = 0;
    for (int64_t i = 0; i < count; i++) {
        xx += (x[i] - x_mean) * (x[i] - x_mean);
        yy += (y[i] - y_mean) * (y[i] - y_mean);
        xy += (x[i] - x_mean) * (y[i] - y_mean);
    }
    return xy / sqrt(xx * yy);
}

slow_point slow_measure(const double *values, int64_t length, int64_t window, int order)
{
    int past_one = order > 100;
    double d = (double)(order - 100 * past_one) / 100;
    slow_point point = {.rows = length - window + 1 - past_one};
    const double *original = values + (length - point.rows);
    double *result = test_doubles(point.rows);
    double weight = 1;
    for (int64_t k = 0; k < window; k++) {
        for (int64_t i = 0; i < point.rows; i++)
            result[i] += weight * (original[i - k] - (past_one ? original[i - k - 1] : 0));
        weight *= ((double)k - d) / (double)(k + 1);
    }
    point.correlation = correlation_of(result, original, point.rows);

    hst_array series = hst_array_matrix(result, NULL, HST_F64, 1, point.rows);
    hst_unitroot_options test = {.size = sizeof test};
    assert_ok(hst_unitroot_run(&test, &series, &point.adf, &test_error));
    test.test = HST_UNITROOT_KPSS;
    test.lags = (int64_t)sqrt((double)point.rows);
    assert_ok(hst_unitroot_run(&test, &series, &point.kpss, &test_error));
    test = (hst_unitroot_options){.size = sizeof test, .lag_rule = HST_LAGS_FIXED, .lags = 1};
    assert_ok(hst_unitroot_run(&test, &series, &point.adf_with_one_lag, &test_error));
    const hst_estimate_options method = {.size = sizeof method, .method = HST_ESTIMATOR_LW};
    assert_ok(hst_estimate_run(&method, &series, &point.memory, NULL, &test_error));
    free(result);
    return point;
}

/* Two Gaussian standard errors above the memory, from the centred logarithms of the band. */
static double memory_ceiling(const slow_point *point)
{
    double band = (double)point->memory.bandwidth;
    double sum = 0;
    double squares = 0;
    for (int64_t j = 1; j <= point->memory.bandwidth; j++) {
        sum += log((double)j);
        squares += log((double)j) * log((double)j);
    }
    return point->memory.d + 1 / sqrt(squares - sum * sum / band);
}

double slow_statistic(const slow_point *point, hst_criterion criterion)
{
    if (criterion == HST_CRITERION_ADF_MEMORY)
        return fmax(point->memory.d,
                    fmin(10 * point->adf.p_value,
                         memory_ceiling(point) < 0.5 ? memory_ceiling(point) : INFINITY));
    if (criterion == HST_CRITERION_MEMORY)
        return point->memory.d;
    return criterion == HST_CRITERION_ADF ? point->adf.statistic : point->kpss.statistic;
}

bool slow_passes(const slow_point *point, hst_criterion criterion)
{
    if (criterion == HST_CRITERION_ADF_MEMORY)
        return point->memory.d < 0.5 && (point->adf.p_value < 0.05 || memory_ceiling(point) < 0.5);
    if (criterion == HST_CRITERION_MEMORY)
        return point->memory.d < 0.5;
    return criterion == HST_CRITERION_ADF ? point->adf.p_value < 0.05 : point->kpss.p_value > 0.05;
}
