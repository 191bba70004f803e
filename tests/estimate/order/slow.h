/* The least order by its definition: a direct sum and a public test at every d. */
#ifndef HST_TESTS_ESTIMATE_ORDER_SLOW_H
#define HST_TESTS_ESTIMATE_ORDER_SLOW_H

#include "estimate/walks.h"

typedef struct slow_point {
    int64_t rows;
    double correlation;
    hst_unitroot_result adf;
    hst_unitroot_result adf_with_one_lag;
    hst_unitroot_result kpss;
    hst_estimate_result memory;
} slow_point;

/* At d = order / 100. */
slow_point slow_measure(const double *values, int64_t length, int64_t window, int order);

double slow_statistic(const slow_point *point, hst_criterion criterion);
bool slow_passes(const slow_point *point, hst_criterion criterion);

#endif
