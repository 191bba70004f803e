/* Fractional differencing: y[t] = sum over k < window of w[k] x[t - k], where w[0] = 1 and
 * w[k] = -w[k - 1] (d - k + 1) / k. docs/differencing.md has the methods and their error bounds. */
#ifndef HURSTLE_DIFF_H
#define HURSTLE_DIFF_H

#include <hurstle/array.h>

HST_BEGIN_DECLS

#define HST_DEFAULT_THRESHOLD 1e-4
/* The most weights that a threshold may keep, and the most in any window. */
#define HST_MAX_THRESHOLD_WINDOW (INT64_C(1) << 20)
#define HST_MAX_WINDOW (INT64_C(1) << 28)

typedef enum hst_diff_method {
    HST_DIFF_AUTO = 0,
    HST_DIFF_DIRECT = 1, /* causal bit for bit: no later value changes an earlier result */
    HST_DIFF_FFT = 2,
} hst_diff_method;

/* What the first window - 1 results are. */
typedef enum hst_warmup {
    HST_WARMUP_DEFAULT = 0, /* NaN for a fixed window, partial sums for an expanding one */
    HST_WARMUP_NAN = 1,
    HST_WARMUP_PARTIAL = 2,
} hst_warmup;

/* Set at most one of `threshold`, `window` and `expanding`. With none, the threshold is
 * HST_DEFAULT_THRESHOLD. */
typedef struct hst_diff_options {
    size_t size; /* sizeof(hst_diff_options) */
    double d;
    double threshold; /* keep weights while |w| >= threshold */
    int64_t window;   /* keep this many weights */
    bool expanding;   /* every earlier value counts */
    bool whole_first; /* take floor(d) ordinary differences; cut only the remainder's weights */
    hst_warmup warmup;
    hst_diff_method method;
    hst_dtype dtype;
    int64_t length; /* values in a series. An expanding plan refuses longer ones; a fixed window
                       only tunes itself by it, and takes 0 for "long" */
} hst_diff_options;

typedef struct hst_diff hst_diff;

/* The window that `options` give, without planning. Thread-safe. */
HST_API hst_status hst_diff_window(const hst_diff_options *options, int64_t *window,
                                   hst_error *error);

/* Plans differencing on `device`. The caller frees the plan. Blocking and thread-safe. */
HST_API hst_status hst_diff_create(hst_device *device, const hst_diff_options *options,
                                   hst_diff **diff, hst_error *error);

/* The method that the plan picked, as static text: "direct", "overlap-save" or "fft". */
HST_API const char *hst_diff_method_name(const hst_diff *diff);

/* Differences each row of `in` into the same row of `out`. Both have the plan's type and the shape
 * (series, length) or (length), with any strides, in host memory or on the plan's device, and they
 * must not overlap. If the rows of `out` are shorter they get the last results, so the start of
 * `in` is history: that drops a warm-up, or continues a series from an earlier piece.
 *
 * A result is not finite exactly when its window holds a NaN or an infinity, or it overflows. A
 * series shorter than a fixed window is refused unless the warm-up is partial.
 *
 * The work is queued on `stream`; with NULL it is done when the call returns. On a GPU the "fft"
 * method also waits for the stream. Several threads may run one plan at once. */
HST_API hst_status hst_diff_run(hst_diff *diff, const hst_array *in, const hst_array *out,
                                hst_stream *stream, hst_error *error);

/* Accepts NULL. Work that is already queued still completes. */
HST_API void hst_diff_free(hst_diff *diff);

HST_END_DECLS

#endif
