/* Series that reach every branch of the measures, and their results on a device beside the CPU's.
 */
#ifndef HST_TESTS_ESTIMATE_AGREEMENT_H
#define HST_TESTS_ESTIMATE_AGREEMENT_H

#include "support/rows.h"

enum { TEST_KINDS = 26 };

/* One series of each kind, the plainest first. The caller frees them. */
double *test_kinds_of_series(int64_t length, uint64_t seed);

/* One of the three options is set. */
typedef struct test_measure {
    const hst_unitroot_options *test;
    const hst_estimate_options *estimate;
    const hst_order_options *order;
} test_measure;

/* The fields of each row's result, as the device queues them, and how many each has. The caller
 * frees them. */
double *test_measure_fields(hst_device *device, test_measure measure, const hst_array *rows,
                            int *fields);

/* The device's fields are the CPU's to 1e-8, and so all its statuses, counts and flags are the
 * same. */
void assert_measures_agree(hst_device *device, test_measure measure, hst_dtype dtype,
                           const double *values, int64_t series, int64_t length);

#endif
