/* Results as rows of reals. */
#ifndef HST_ESTIMATE_PORTABLE_FIELDS_H
#define HST_ESTIMATE_PORTABLE_FIELDS_H

#include "estimate/portable/records.h"

TEAM_INLINE void hst_estimate_pack(const hst_estimate_result *result, double *fields)
{
    fields[HST_ESTIMATE_STATUS] = result->status;
    fields[HST_ESTIMATE_D] = result->d;
    fields[HST_ESTIMATE_HURST] = result->hurst;
    fields[HST_ESTIMATE_SE] = result->se;
    fields[HST_ESTIMATE_N] = (double)result->n;
    fields[HST_ESTIMATE_METHOD] = result->method;
    fields[HST_ESTIMATE_INCREMENTS] = result->increments;
    fields[HST_ESTIMATE_BANDWIDTH] = (double)result->bandwidth;
    fields[HST_ESTIMATE_PERIOD] = result->period;
    fields[HST_ESTIMATE_PATH_WARNING] = result->path_warning;
    fields[HST_ESTIMATE_POOR_FIT] = result->poor_fit;
}

TEAM_INLINE void hst_unitroot_pack(const hst_unitroot_result *result, double *fields)
{
    fields[HST_UNITROOT_STATUS] = result->status;
    fields[HST_UNITROOT_STATISTIC] = result->statistic;
    fields[HST_UNITROOT_P_VALUE] = result->p_value;
    fields[HST_UNITROOT_LAGS] = (double)result->lags;
    fields[HST_UNITROOT_NOBS] = (double)result->nobs;
}

#if ON_HOST
TEAM_INLINE hst_unitroot_result hst_unitroot_unpack(const double *fields)
{
    return (hst_unitroot_result){.status = (hst_series_status)fields[HST_UNITROOT_STATUS],
                                 .statistic = fields[HST_UNITROOT_STATISTIC],
                                 .p_value = fields[HST_UNITROOT_P_VALUE],
                                 .lags = (int64_t)fields[HST_UNITROOT_LAGS],
                                 .nobs = (int64_t)fields[HST_UNITROOT_NOBS]};
}
#endif

TEAM_INLINE void hst_order_pack(const hst_order_result *result, double *fields)
{
    fields[HST_ORDER_STATUS] = result->status;
    fields[HST_ORDER_D] = result->d;
    fields[HST_ORDER_WINDOW] = (double)result->window;
    fields[HST_ORDER_ROWS] = (double)result->rows;
    fields[HST_ORDER_CORRELATION] = result->correlation;
    fields[HST_ORDER_MEMORY] = result->memory;
    fields[HST_ORDER_MEMORY_SE] = result->memory_se;
    fields[HST_ORDER_MEMORY_WARNING] = result->memory_warning;
    hst_unitroot_pack(&result->adf, fields + HST_ORDER_ADF);
    hst_unitroot_pack(&result->kpss, fields + HST_ORDER_KPSS);
}

#endif
