/* The filter, its inverse and their gradients for one series: slowly, in long double. */
#ifndef HST_TESTS_REFERENCE_H
#define HST_TESTS_REFERENCE_H

#include "series.h"

typedef struct test_series {
    hst_diff_options options; /* its own `d` and window are not used */
    long double d;
    int64_t window; /* with any whole differences */
    int64_t length;
} test_series;

/* Gives NaN where there is no result. */
void test_reference_diff(test_series series, const long double *x, long double *y);

/* The gradient in x of the sum of cotangent times result, over the results that there are. */
void test_reference_pull_back(test_series series, const long double *x, const double *cotangent,
                              long double *gradient);

/* `y` and `known` lie on one axis, with NaN where they have nothing. */
void test_reference_inverse(test_series series, const long double *y, const long double *known,
                            long double *x);

/* The caller frees them. */
long double *test_widened(const double *values, int64_t count);

#endif
