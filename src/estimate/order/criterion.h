/* What is measured on a differenced series. */
#ifndef HST_ESTIMATE_ORDER_CRITERION_H
#define HST_ESTIMATE_ORDER_CRITERION_H

#include <hurstle/order.h>

#include "estimate/memory/fitter.h"
#include "estimate/unitroot/design.h"

/* One thread's scratch for the tests and the memory of samples up to some length. */
typedef struct hst_tester {
    hst_criterion criterion;
    const hst_sums *sums;
    hst_design design;
    hst_fitter memory;
    double *work[2];
} hst_tester;

/* False if memory runs out. Either way, or when zeroed, `tester` may be freed. */
bool hst_tester_create(hst_criterion criterion, int64_t max_values, hst_tester *tester);
void hst_tester_free(hst_tester *tester);

/* A sample passes when its statistic is below this. */
double hst_tester_critical(const hst_tester *tester);

/* NaN for a degenerate sample. */
hst_status hst_tester_statistic(hst_tester *tester, const hst_sample *sample, double *statistic,
                                hst_error *error);

/* With as many values of `original`. NaN if those are constant. */
double hst_tester_correlation(hst_tester *tester, const hst_sample *sample, const double *original);

/* Fills in the tests, the memory and its warning. */
hst_status hst_tester_report(hst_tester *tester, const hst_sample *sample, hst_order_result *result,
                             hst_error *error);

#endif
