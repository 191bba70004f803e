/* Differencing with the library, and checking it against a long-double direct sum. */
#ifndef HST_TESTS_SERIES_H
#define HST_TESTS_SERIES_H

#include "support/rows.h"

/* A random walk from `level` whose steps are under 1, as `dtype` holds it. The caller frees it. */
double *test_walk(hst_dtype dtype, int64_t count, double level);

/* The last `kept` results of each row, which the caller frees. The options' size is filled in. */
double *test_diff(hst_device *device, hst_diff_options options, const double *x, int64_t rows,
                  int64_t length, int64_t kept);

/* Differences the rows, and checks which results are finite, and the finite ones against the bound
 * of docs/differencing.md. It samples the results of a long window. */
void test_check_diff(hst_device *device, hst_diff_options options, const double *x, int64_t rows,
                     int64_t length);

/* One result in long double, and the largest size in its window. */
long double test_direct_sum(const double *weights, int64_t window, const double *x, int64_t at,
                            double *largest);

/* By the formula. The caller frees them. */
double *test_weights(double d, int64_t window);

#endif
