/* What is measured on a differenced series. */
#ifndef HST_ESTIMATE_ORDER_CRITERION_H
#define HST_ESTIMATE_ORDER_CRITERION_H

#include <hurstle/order.h>

#include "estimate/memory/memory.h"
#include "estimate/unitroot/design.h"

/* One thread's means of measuring samples up to some length. */
typedef struct hst_judge {
    hst_criterion criterion;
    const hst_sums *sums;
    hst_design design;
    hst_memory *memory;
    double *work[2];
} hst_judge;

/* False if memory runs out. Either way, or when zeroed, `judge` may be freed. */
bool hst_judge_create(hst_criterion criterion, int64_t most_values, hst_judge *judge);
void hst_judge_free(hst_judge *judge);

/* A sample passes when its statistic is below this. */
double hst_judge_critical(const hst_judge *judge);

/* NaN for a degenerate sample. */
hst_status hst_judge_statistic(hst_judge *judge, const hst_sample *sample, double *statistic,
                               hst_error *error);

/* With as many values of `original`. NaN if those are constant. */
double hst_judge_correlation(hst_judge *judge, const hst_sample *sample, const double *original);

/* Fills in the tests, the memory and its warning. */
hst_status hst_judge_report(hst_judge *judge, const hst_sample *sample, hst_order_result *result,
                            hst_error *error);

#endif
