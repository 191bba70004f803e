#include "series.h"

#include <math.h>
#include <stdlib.h>

/* Terms that the reference sums for one row. */
static const int64_t REFERENCE_TERMS = 10000000;

double *test_walk(hst_dtype dtype, int64_t count, double level)
{
    double *x = test_doubles(count);
    uint64_t state = (uint64_t)count;
    for (int64_t i = 0; i < count; i++) {
        x[i] = test_rounded(dtype, level);
        level += test_uniform(&state);
    }
    return x;
}

double *test_weights(double d, int64_t window)
{
    double *weights = test_doubles(window);
    long double weight = 1;
    for (int64_t k = 1; k <= window; k++) {
        weights[k - 1] = (double)weight;
        weight = -weight * ((long double)d - (long double)k + 1) / (long double)k;
    }
    return weights;
}

double *test_diff(hst_device *device, hst_diff_options options, const double *x, int64_t rows,
                  int64_t length, int64_t kept)
{
    options.size = sizeof options;
    options.length = options.expanding && !options.length ? length : options.length;
    hst_diff *plan = NULL;
    hst_array in = test_rows_create(device, options.dtype, rows, length, x);
    hst_array out = test_rows_create(device, options.dtype, rows, kept, NULL);
    assert_ok(hst_diff_create(device, &options, &plan, &test_error));
    assert_ok(hst_diff_run(plan, &in, &out, NULL, &test_error));
    hst_diff_free(plan);
    hst_buffer_free(in.buffer);
    return test_rows_take(&out);
}

long double test_direct_sum(const double *weights, int64_t window, const double *x, int64_t at,
                            double *largest)
{
    long double sum = 0;
    *largest = 0;
    for (int64_t k = at < window ? at : window - 1; k >= 0; k--) {
        sum += (long double)weights[k] * x[at - k];
        *largest = fabs(x[at - k]) > *largest ? fabs(x[at - k]) : *largest;
    }
    return sum;
}

static void check_row(hst_diff_options options, int64_t window, const double *x, const double *y,
                      int64_t length)
{
    double *weights = test_weights(options.d, window);
    double norm = 0;
    for (int64_t k = 0; k < window; k++)
        norm += fabs(weights[k]);
    double row_largest = 0;
    for (int64_t at = 0; at < length; at++)
        row_largest = isfinite(x[at]) ? fmax(row_largest, fabs(x[at])) : row_largest;
    double reach = options.method == HST_DIFF_DIRECT ? 1 : options.dtype == HST_F32 ? 256 : 4096;
    double factor = test_epsilon(options.dtype) * norm * (8 + sqrt((double)window) * (reach == 1));
    bool partial = options.expanding || options.warmup == HST_WARMUP_PARTIAL;
    int64_t clean = partial ? 0 : window - 1;
    int64_t spacing = (length * window / REFERENCE_TERMS) | 1;
    for (int64_t at = 0; at < length; at++) {
        clean = isfinite(x[at]) ? clean : at + window;
        bool right = (at >= clean) == (bool)isfinite(y[at]);
        double expected = NAN;
        if (right && at >= clean && (at % spacing == 0 || at < clean + 300 || at >= length - 3)) {
            double largest = 0;
            expected = (double)test_direct_sum(weights, window, x, at, &largest);
            right = fabs(y[at] - expected) <= factor * fmin(row_largest, reach * largest);
        }
        if (!right)
            fail_msg("%s, method %d, d %g, window %lld: result %lld of %lld is %.17g, not %.17g",
                     hst_dtype_name(options.dtype), options.method, options.d, (long long)window,
                     (long long)at, (long long)length, y[at], expected);
    }
    free(weights);
}

void test_check_diff(hst_device *device, hst_diff_options options, const double *x, int64_t rows,
                     int64_t length)
{
    double *y = test_diff(device, options, x, rows, length, length);
    for (int64_t row = 0; row < rows; row++)
        check_row(options, options.expanding ? length : options.window, x + row * length,
                  y + row * length, length);
    free(y);
}
