/* Making paths with the library, and slowly from docs/randomness.md alone. */
#ifndef HST_TESTS_PATHS_H
#define HST_TESTS_PATHS_H

#include "support/rows.h"

typedef struct test_case {
    const char *model;
    double hurst;
    int64_t steps;
    hst_dtype dtype;
} test_case;

hst_simulation *test_plan(hst_device *device, test_case spec);

int64_t test_length(const hst_simulation *plan);

/* The caller frees the values. */
double *test_run(hst_device *device, hst_simulation *plan, hst_dtype dtype, uint64_t seed,
                 uint64_t first_path, int64_t paths);

/* The same by Random123, long double and FFTW, with a plain running sum. */
double *test_reference_paths(test_case spec, uint64_t seed, uint64_t first_path, int64_t paths);

/* Compares with the reference, to the tolerance of docs/randomness.md. */
void test_check_paths(test_case spec, const double *values, const double *expected, int64_t paths);

/* Unit fGn's covariance, by another route than the library's series. */
long double test_covariance(double hurst, int64_t lag);

#endif
