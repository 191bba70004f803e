/* Inverting one series in f64. */
#ifndef HST_TESTS_INVERTING_H
#define HST_TESTS_INVERTING_H

#include "series.h"

enum { ROUND_TRIP_ROWS = 10000 };

/* `history` may be NULL. The options' size is filled in. */
hst_status test_invert(hst_diff_options options, double *y, int64_t length, double *history,
                       int64_t history_length, int64_t start, double *x);

/* Prices from 100 whose logs move by about 1% a step. The caller frees them. */
double *test_prices(int64_t count);

/* Checks that each price comes back to 1e-9 of itself, and gives the worst such error. The history
 * is only what the warm-up lacks. */
double test_round_trip(hst_device *device, hst_diff_options options, double *prices);

#endif
