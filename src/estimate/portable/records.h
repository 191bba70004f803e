/* The public options and results, and those of a series that has none. A kernel includes
 * gpu/records.clh before this. */
#ifndef HST_ESTIMATE_PORTABLE_RECORDS_H
#define HST_ESTIMATE_PORTABLE_RECORDS_H

#include "numeric/portable/team.h"

#if ON_HOST
#include <hurstle/estimate.h>
#include <hurstle/order.h>
#endif

TEAM_INLINE int64_t hst_regression_terms(hst_regression regression)
{
    if (regression == HST_REGRESSION_NONE)
        return 0;
    return regression == HST_REGRESSION_TREND ? 2 : 1;
}

TEAM_INLINE hst_unitroot_result hst_untested(hst_series_status status)
{
    hst_unitroot_result result = {0};
    result.status = status;
    result.statistic = result.p_value = NAN;
    return result;
}

TEAM_INLINE hst_estimate_result hst_no_estimate(hst_series_status status, int64_t length)
{
    hst_estimate_result result = {0};
    result.status = status;
    result.n = length;
    result.d = result.hurst = result.se = result.period = NAN;
#if ON_HOST
    result.noise = NAN;
    for (int i = 0; i < HST_ESTIMATE_MAX_ORDER; i++)
        result.ar[i] = result.ar_se[i] = result.ma[i] = result.ma_se[i] = NAN;
#endif
    return result;
}

#endif
