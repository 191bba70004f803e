/* Unit-root and stationarity tests of many series at once; docs/stationarity.md has formulas. */
#ifndef HURSTLE_UNITROOT_H
#define HURSTLE_UNITROOT_H

#include <hurstle/array.h>

HST_BEGIN_DECLS

typedef enum hst_unitroot_test {
    HST_UNITROOT_ADF = 0,  /* a small p-value is evidence against a unit root */
    HST_UNITROOT_KPSS = 1, /* a small p-value is evidence against stationarity */
} hst_unitroot_test;

typedef enum hst_regression {
    HST_REGRESSION_CONSTANT = 0,
    HST_REGRESSION_TREND = 1, /* a constant and a linear trend */
    HST_REGRESSION_NONE = 2,  /* ADF only */
} hst_regression;

typedef enum hst_lag_rule {
    HST_LAGS_DEFAULT = 0, /* AIC for ADF; for KPSS, the rule of Hobijn, Franses and Ooms */
    HST_LAGS_FIXED = 1,
    HST_LAGS_AIC = 2, /* these three are for ADF only */
    HST_LAGS_BIC = 3,
    HST_LAGS_TSTAT = 4,
} hst_lag_rule;

typedef struct hst_unitroot_options {
    size_t size; /* sizeof(hst_unitroot_options) */
    hst_unitroot_test test;
    hst_regression regression;
    bool skip_missing; /* a NaN is not a step, so series may be padded to one length with NaN */
    bool log;          /* take natural logarithms first; a value of 0 or less is not finite */
    hst_lag_rule lag_rule;
    /* The fixed number, or the most that a rule may choose. Then 0 is 12 (n / 100)^(1/4), rounded
     * up, for ADF, but fewer under 50 values; and n - 1 for KPSS. */
    int64_t lags;
} hst_unitroot_options;

typedef struct hst_unitroot_result {
    hst_series_status status; /* unless it is HST_SERIES_OK, the reals are NaN and the counts 0 */
    double statistic;
    double p_value; /* KPSS's is cut off at the ends of its table, 0.01 and 0.1 */
    int64_t lags;
    int64_t nobs;         /* rows in the test's regression */
    uint64_t reserved[7]; /* zero */
} hst_unitroot_result;

/* A result as a row of reals, for hst_unitroot_plan_queue. */
typedef enum hst_unitroot_field {
    HST_UNITROOT_STATUS = 0,
    HST_UNITROOT_STATISTIC = 1,
    HST_UNITROOT_P_VALUE = 2,
    HST_UNITROOT_LAGS = 3,
    HST_UNITROOT_NOBS = 4,
    HST_UNITROOT_FIELDS = 5,
} hst_unitroot_field;

typedef struct hst_unitroot_plan hst_unitroot_plan;

/* Plans a test.
 *
 * device: whose streams and arrays the plan takes. The work is done in f64 where the series lie,
 *     but a GPU leaves some to the host: see docs/estimation.md.
 * plan: gets the plan, which the caller frees. It keeps its tables and scratch between runs.
 * Returns HST_INVALID for options that make no sense. */
HST_API hst_status hst_unitroot_plan_create(hst_device *device, const hst_unitroot_options *options,
                                            hst_unitroot_plan **plan, hst_error *error);

/* Tests each series, after the work that is queued on `stream`, and returns
 * when the results are there. Several threads may run one plan at once.
 *
 * series: f32 or f64 with the shape (series, length) or (length) and any strides, in host memory or
 *     on the plan's device.
 * results: host memory with room for one a series. A series with no statistic gets a status of its
 *     own, and does not fail the call. No result depends on the other series or on the threads.
 * Returns HST_INVALID for any other array. */
HST_API hst_status hst_unitroot_plan_run(hst_unitroot_plan *plan, const hst_array *series,
                                         hst_unitroot_result *results, hst_stream *stream,
                                         hst_error *error);

/* Queues the same work, and returns at once unless `stream` is NULL. Where the host does a GPU's
 * work, it waits as hst_unitroot_plan_run does.
 *
 * series: as for hst_unitroot_plan_run, but on the plan's device.
 * out: there too, f32 or f64 with the shape (series, HST_UNITROOT_FIELDS) and any strides; or with
 *     the shape (HST_UNITROOT_FIELDS) for one series.
 * Returns HST_INVALID for any other array, or if the two overlap. */
HST_API hst_status hst_unitroot_plan_queue(hst_unitroot_plan *plan, const hst_array *series,
                                           const hst_array *out, hst_stream *stream,
                                           hst_error *error);

/* Frees a plan and its scratch, even while its work is queued. Accepts NULL. */
HST_API void hst_unitroot_plan_free(hst_unitroot_plan *plan);

/* Plans, runs and frees in one call, for series on any device. */
HST_API hst_status hst_unitroot_run(const hst_unitroot_options *options, const hst_array *series,
                                    hst_unitroot_result *results, hst_error *error);

/* For HST_SCOPED. */
static inline void hst_unitroot_plan_cleanup(hst_unitroot_plan **plan)
{
    hst_unitroot_plan_free(*plan);
}

HST_END_DECLS

#endif
