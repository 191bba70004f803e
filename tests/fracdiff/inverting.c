#include "inverting.h"

#include <math.h>
#include <stdlib.h>

hst_status test_invert(hst_diff_options options, double *y, int64_t length, double *history,
                       int64_t history_length, int64_t start, double *x)
{
    options.size = sizeof options;
    hst_array in = hst_array_matrix(y, NULL, HST_F64, 1, length);
    hst_array levels = hst_array_matrix(history, NULL, HST_F64, 1, history_length);
    hst_array out = hst_array_matrix(x, NULL, HST_F64, 1, length);
    return hst_diff_invert(&options, &in, history ? &levels : NULL, start, &out, &test_error);
}

double *test_prices(int64_t count)
{
    double *prices = test_walk(HST_F64, count, 0);
    for (int64_t i = 0; i < count; i++)
        prices[i] = 100 * exp(prices[i] / 60);
    return prices;
}

double test_round_trip(hst_device *device, hst_diff_options options, double *prices)
{
    options.size = sizeof options;
    options.length = ROUND_TRIP_ROWS;
    int64_t window = 0;
    assert_ok(hst_diff_window(&options, &window, &test_error));
    bool partial = options.expanding || options.warmup == HST_WARMUP_PARTIAL;
    double *y = test_diff(device, options, prices, 1, ROUND_TRIP_ROWS, ROUND_TRIP_ROWS);
    double *x = test_doubles(ROUND_TRIP_ROWS);
    assert_ok(test_invert(options, y, ROUND_TRIP_ROWS, partial ? NULL : prices, window - 1, 0, x));
    double worst = 0;
    for (int64_t i = 0; i < ROUND_TRIP_ROWS; i++) {
        assert_near(x[i] / prices[i], 1, 1e-9);
        worst = fmax(worst, fabs(x[i] / prices[i] - 1));
    }
    free(x);
    free(y);
    return worst;
}
