/* Estimates of memory and roughness, for many series at once. docs/estimation.md has each method's
 * formula, bias and error. */
#ifndef HURSTLE_ESTIMATE_H
#define HURSTLE_ESTIMATE_H

#include <hurstle/array.h>

HST_BEGIN_DECLS

enum {
    HST_ESTIMATE_MIN_VALUES = 32,
    HST_ESTIMATE_MAX_ORDER = 8,
    HST_ESTIMATE_CURVE_POINTS = 200,
};

typedef enum hst_estimator {
    HST_ESTIMATOR_WHITTLE = 0,       /* Whittle's likelihood of fGn */
    HST_ESTIMATOR_WHITTLE_NOISE = 1, /* the same, with white noise on the values as given */
    HST_ESTIMATOR_ARFIMA = 2,        /* Whittle's likelihood of ARFIMA(p, d, q) */
    HST_ESTIMATOR_LW = 3,            /* local Whittle */
    HST_ESTIMATOR_ELW = 4,           /* two-step exact local Whittle */
    HST_ESTIMATOR_GPH = 5,           /* regression on the log periodogram */
    HST_ESTIMATOR_SPERIO = 6,        /* the same on a smoothed periodogram */
    HST_ESTIMATOR_DFA = 7,           /* detrended fluctuation analysis */
    HST_ESTIMATOR_RS = 8,            /* corrected rescaled range */
    HST_ESTIMATOR_VARIOGRAM = 9,
    /* The one to use unless the model is known. It takes out cycles and trends, and then gives
     * Whittle's estimate if fGn fits, and otherwise local Whittle's, in a band that it chooses. */
    HST_ESTIMATOR_AUTO = 10,
} hst_estimator;

/* Static text such as "whittle-noise"; NULL for no such method. Thread-safe. */
HST_API const char *hst_estimator_name(hst_estimator method);

typedef struct hst_estimate_options {
    size_t size; /* sizeof(hst_estimate_options) */
    hst_estimator method;
    bool increments;   /* estimate from the differences of the values */
    bool skip_missing; /* a NaN is not a step, so series may be padded to one length with NaN */
    bool log;          /* take natural logarithms first; a value of 0 or less is not finite */
    int64_t bandwidth; /* frequencies, from 3. 0 is n^0.65 for LW and ELW, and n^0.5 for GPH and
                          Sperio; other methods take none */
    int32_t ar_order;  /* ARFIMA's p and q, up to HST_ESTIMATE_MAX_ORDER */
    int32_t ma_order;
    /* Estimate from the values as they are. With neither this nor `increments`, the methods for
     * d < 1/2 (auto, both Whittle's of fGn, R/S and the variogram) find out whether a series is a
     * path and then take its increments; the others take the values. */
    bool no_increments;
    bool reserved[7]; /* zero */
} hst_estimate_options;

/* A real that the method does not give is NaN. So are all but `period` unless the status is
 * HST_SERIES_OK, except that a method other than auto shows the bound that it has reached. */
typedef struct hst_estimate_result {
    hst_series_status status;
    bool at_bound;     /* the status is HST_SERIES_AT_BOUND */
    bool path_warning; /* what was measured may not be stationary, or may be a path or not */
    int64_t n;         /* values used, after skipping and differencing */
    double d;          /* of the increments, if they were taken */
    double hurst;      /* d + 1/2, or NaN outside (0, 1) */
    double se;    /* the standard error of both, allowing for changing volatility and heavy tails */
    double noise; /* HST_ESTIMATOR_WHITTLE_NOISE: the noise's standard deviation */
    /* (1 - ar[0] B - ...) (1 - B)^d x = (1 + ma[0] B + ...) e, and their standard errors */
    double ar[HST_ESTIMATE_MAX_ORDER];
    double ar_se[HST_ESTIMATE_MAX_ORDER];
    double ma[HST_ESTIMATE_MAX_ORDER];
    double ma_se[HST_ESTIMATE_MAX_ORDER];
    hst_estimator method; /* the one that gave the estimate, which HST_ESTIMATOR_AUTO chooses */
    bool increments;      /* they were taken, so `hurst` is that of a path */
    bool poor_fit;        /* HST_ESTIMATOR_WHITTLE: the periodogram rejects fGn */
    int64_t bandwidth;    /* frequencies that a local method used, or 0 */
    double period; /* HST_ESTIMATOR_AUTO: of the strongest cycle, in steps; over n for a trend */
    uint64_t reserved[5]; /* zero */
} hst_estimate_result;

/* A result as a row of reals, for hst_estimate_plan_queue. A flag is 0 or 1. */
typedef enum hst_estimate_field {
    HST_ESTIMATE_STATUS = 0,
    HST_ESTIMATE_D = 1,
    HST_ESTIMATE_HURST = 2,
    HST_ESTIMATE_SE = 3,
    HST_ESTIMATE_N = 4,
    HST_ESTIMATE_METHOD = 5,
    HST_ESTIMATE_INCREMENTS = 6,
    HST_ESTIMATE_BANDWIDTH = 7,
    HST_ESTIMATE_PERIOD = 8,
    HST_ESTIMATE_PATH_WARNING = 9,
    HST_ESTIMATE_POOR_FIT = 10,
    HST_ESTIMATE_FIELDS = 11,
} hst_estimate_field;

/* What a method fitted, for logarithmic axes. A long periodogram is averaged in bands. */
typedef struct hst_estimate_curve {
    int32_t points;     /* 0 if there is no estimate */
    const char *x_name; /* static text for the axes, such as "frequency" */
    const char *y_name;
    double x[HST_ESTIMATE_CURVE_POINTS];
    double observed[HST_ESTIMATE_CURVE_POINTS];
    double fitted[HST_ESTIMATE_CURVE_POINTS];
    uint64_t reserved[8]; /* zero */
} hst_estimate_curve;

typedef struct hst_estimate_plan hst_estimate_plan;

/* Plans estimates of memory.
 *
 * device: whose streams and arrays the plan takes. The work is done in f64 where the series lie,
 *     but a GPU leaves some to the host: curves, the methods other than auto, Whittle's of
 *     fGn and local Whittle, and the cases in docs/estimation.md.
 * plan: gets the plan, which the caller frees. It keeps its tables and scratch between runs.
 * Returns HST_INVALID for options that make no sense. */
HST_API hst_status hst_estimate_plan_create(hst_device *device, const hst_estimate_options *options,
                                            hst_estimate_plan **plan, hst_error *error);

/* Estimates from each series, after the work that is queued on `stream`, and returns
 * when the results are there. Several threads may run one plan at once.
 *
 * series: f32 or f64 with the shape (series, length) or (length) and any strides, in host memory or
 *     on the plan's device.
 * results: host memory with room for one a series. A series with no estimate gets a status of its
 *     own, and does not fail the call. No result depends on the other series or on the threads.
 * curves: the same, or NULL.
 * Returns HST_INVALID for any other array. */
HST_API hst_status hst_estimate_plan_run(hst_estimate_plan *plan, const hst_array *series,
                                         hst_estimate_result *results, hst_estimate_curve *curves,
                                         hst_stream *stream, hst_error *error);

/* Queues the same work, and returns at once unless `stream` is NULL. Where the host does a GPU's
 * work, it waits as hst_estimate_plan_run does.
 *
 * series: as for hst_estimate_plan_run, but on the plan's device.
 * out: there too, f32 or f64 with the shape (series, HST_ESTIMATE_FIELDS) and any strides; or with
 *     the shape (HST_ESTIMATE_FIELDS) for one series.
 * Returns HST_INVALID for any other array, or if the two overlap. */
HST_API hst_status hst_estimate_plan_queue(hst_estimate_plan *plan, const hst_array *series,
                                           const hst_array *out, hst_stream *stream,
                                           hst_error *error);

/* Frees a plan and its scratch, even while its work is queued. Accepts NULL. */
HST_API void hst_estimate_plan_free(hst_estimate_plan *plan);

/* Plans, runs and frees in one call, for series on any device. */
HST_API hst_status hst_estimate_run(const hst_estimate_options *options, const hst_array *series,
                                    hst_estimate_result *results, hst_estimate_curve *curves,
                                    hst_error *error);

/* For HST_SCOPED. */
static inline void hst_estimate_plan_cleanup(hst_estimate_plan **plan)
{
    hst_estimate_plan_free(*plan);
}

HST_END_DECLS

#endif
