/* Why differencing gave a series no result. */
#ifndef HST_FEATURES_YIELD_H
#define HST_FEATURES_YIELD_H

#include "features/call.h"

/* What one series has given so far. Start from zero. */
typedef struct hst_yield {
    bool has_value;
    bool has_result;
    int64_t steps; /* counted only until it has one */
} hst_yield;

/* Counts a series' next values, and the results of the last of them. */
void hst_yield_count(hst_yield *yield, hst_missing rule, hst_run values, hst_run results);

/* Counts the series as tried, and as failed if it has no result. */
hst_status hst_yield_judge(hst_call *call, int64_t series, const hst_fit_order *order,
                           hst_yield yield);

/* The steps that a result needs. */
static inline int64_t hst_steps_needed(const hst_panel_options *options, const hst_fit_order *order)
{
    return options->warmup == HST_WARMUP_PARTIAL || order->expanding ? 1 : order->span;
}

/* Refuses `steps` as too few for a window of `span`. */
hst_status hst_refuse_short(const hst_call *call, int64_t span, int64_t steps);

#endif
