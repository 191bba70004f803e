/* The two tests, each on one sample with checked options. */
#ifndef HST_ESTIMATE_UNITROOT_TESTS_H
#define HST_ESTIMATE_UNITROOT_TESTS_H

#include <hurstle/unitroot.h>

#include "estimate/unitroot/design.h"

#include <math.h>

/* The most lags that ADF uses on up to `count` values. */
int64_t hst_adf_max_lags(const hst_unitroot_options *options, int64_t count);

/* `design` was made for that many values and lags. */
hst_unitroot_result hst_adf(const hst_unitroot_options *options, const hst_sample *sample,
                            hst_design *design);

/* With a constant, the statistic whose p-value is 5%. */
double hst_adf_critical(void);

/* `work` has room for the sample's values. */
hst_unitroot_result hst_kpss(const hst_unitroot_options *options, const hst_sample *sample,
                             const hst_sums *sums, double *work);
double hst_kpss_critical(void);

static inline hst_unitroot_result hst_untested(hst_series_status status)
{
    return (hst_unitroot_result){.status = status, .statistic = NAN, .p_value = NAN};
}

static inline int64_t hst_regression_terms(hst_regression regression)
{
    if (regression == HST_REGRESSION_NONE)
        return 0;
    return regression == HST_REGRESSION_TREND ? 2 : 1;
}

#endif
