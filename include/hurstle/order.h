/* The least order of differencing that makes a series stationary: the least d, in hundredths, from
 * which every larger d up to 1 passes a criterion. If 1 fails, it is the same from 1.01 up to 2,
 * with the whole difference taken first. docs/stationarity.md says what passing does and does not
 * show. */
#ifndef HURSTLE_ORDER_H
#define HURSTLE_ORDER_H

#include <hurstle/unitroot.h>

HST_BEGIN_DECLS

enum {
    HST_ORDER_MIN_ROWS = 50,
    HST_ORDER_CURVE_POINTS = 201,
};

/* The tests have a constant and their default rules for lags, KPSS with at most sqrt(rows). */
typedef enum hst_criterion {
    HST_CRITERION_ADF = 0,    /* ADF rejects a unit root at 5% */
    HST_CRITERION_KPSS = 1,   /* KPSS does not reject stationarity at 5% */
    HST_CRITERION_MEMORY = 2, /* the estimated memory is below 1/2 */
    /* The one to use for features: ADF passes and the memory is below 1/2. Its statistic is the
     * larger of the memory and ten times ADF's p-value. A memory two standard errors under 1/2
     * passes whatever ADF says, and that bound then caps the statistic. */
    HST_CRITERION_ADF_MEMORY = 3,
} hst_criterion;

typedef struct hst_order_options {
    size_t size; /* sizeof(hst_order_options) */
    hst_criterion criterion;
    bool skip_missing; /* a NaN is not a step, so series may be padded to one length with NaN */
    bool log;          /* take natural logarithms first; a value of 0 or less is not finite */
    int64_t window;    /* weights, the same for every d; 0 is min(n / 4, 500) for n values */
} hst_order_options;

/* `d`, `window` and `whole_first` are the members of hst_diff_options that give the result. Unless
 * the status is HST_SERIES_OK, only `window` and `rows` are known, and the reals are NaN.
 * With no values those two are 0. */
typedef struct hst_order_result {
    hst_series_status status;
    bool whole_first;    /* set when d > 1 */
    bool memory_warning; /* ADF passes, yet the memory is 1/2 or more */
    double d;
    int64_t window;
    int64_t rows;       /* those tested: all but the first window - 1, and one fewer when d > 1 */
    double correlation; /* of the result with the original, on those rows */
    hst_unitroot_result adf;
    hst_unitroot_result kpss;
    double memory;        /* the result's own order of integration, as estimated */
    double memory_se;     /* its standard error */
    uint64_t reserved[8]; /* zero */
} hst_order_result;

/* A result as a row of reals, for hst_order_plan_queue. A flag is 0 or 1. */
typedef enum hst_order_field {
    HST_ORDER_STATUS = 0,
    HST_ORDER_D = 1,
    HST_ORDER_WINDOW = 2,
    HST_ORDER_ROWS = 3,
    HST_ORDER_CORRELATION = 4,
    HST_ORDER_MEMORY = 5,
    HST_ORDER_MEMORY_SE = 6,
    HST_ORDER_MEMORY_WARNING = 7,
    HST_ORDER_ADF = 8, /* the first of each test's HST_UNITROOT_FIELDS */
    HST_ORDER_KPSS = 13,
    HST_ORDER_FIELDS = 18,
} hst_order_field;

/* Point i is d = i / 100. A point that cannot be tested is NaN. */
typedef struct hst_order_curve {
    int32_t points;  /* 101, or 201 if d = 1 fails, or 0 if the series cannot be scanned */
    double critical; /* a d passes when its statistic is below this */
    double statistic[HST_ORDER_CURVE_POINTS]; /* the criterion's */
    double correlation[HST_ORDER_CURVE_POINTS];
    uint64_t reserved[8]; /* zero */
} hst_order_curve;

typedef struct hst_order_plan hst_order_plan;

/* Plans the search for the least order.
 *
 * device: whose streams and arrays the plan takes. The work is done in f64 where the series lie,
 *     but a GPU leaves some to the host: curves, and the cases in docs/estimation.md.
 * plan: gets the plan, which the caller frees. It keeps its tables and scratch between runs.
 * Returns HST_INVALID for options that make no sense. */
HST_API hst_status hst_order_plan_create(hst_device *device, const hst_order_options *options,
                                         hst_order_plan **plan, hst_error *error);

/* Finds each series' least order, after the work that is queued on `stream`, and returns
 * when the results are there. Several threads may run one plan at once.
 *
 * series: f32 or f64 with the shape (series, length) or (length) and any strides, in host memory or
 *     on the plan's device.
 * results: host memory with room for one a series. A series with no answer gets a status of its
 *     own, and does not fail the call. No result depends on the other series or on the threads.
 * curves: the same; or NULL, which is faster, as the scan then stops at the first d that fails.
 * Returns HST_INVALID for any other array. */
HST_API hst_status hst_order_plan_run(hst_order_plan *plan, const hst_array *series,
                                      hst_order_result *results, hst_order_curve *curves,
                                      hst_stream *stream, hst_error *error);

/* Queues the same work, and returns at once unless `stream` is NULL. Where the host does a GPU's
 * work, it waits as hst_order_plan_run does.
 *
 * series: as for hst_order_plan_run, but on the plan's device.
 * out: there too, f32 or f64 with the shape (series, HST_ORDER_FIELDS) and any strides; or with
 *     the shape (HST_ORDER_FIELDS) for one series.
 * Returns HST_INVALID for any other array, or if the two overlap. */
HST_API hst_status hst_order_plan_queue(hst_order_plan *plan, const hst_array *series,
                                        const hst_array *out, hst_stream *stream, hst_error *error);

/* Frees a plan and its scratch, even while its work is queued. Accepts NULL. */
HST_API void hst_order_plan_free(hst_order_plan *plan);

/* Plans, runs and frees in one call, for series on any device. */
HST_API hst_status hst_order_find(const hst_order_options *options, const hst_array *series,
                                  hst_order_result *results, hst_order_curve *curves,
                                  hst_error *error);

/* For HST_SCOPED. */
static inline void hst_order_plan_cleanup(hst_order_plan **plan)
{
    hst_order_plan_free(*plan);
}

HST_END_DECLS

#endif
