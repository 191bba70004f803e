/* Seeded series for the tests of stationarity. */
#ifndef HST_TESTS_ESTIMATE_WALKS_H
#define HST_TESTS_ESTIMATE_WALKS_H

#include "support/rows.h"

/* Rows of nearly normal noise, each summed `sums` times. The caller frees them. */
double *test_walks(int64_t rows, int64_t length, int sums, uint64_t seed);

/* Bit for bit. */
void assert_same_test(const hst_unitroot_result *found, const hst_unitroot_result *expected);

#endif
