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

/* What a NaN in a series means. */
typedef enum hst_missing {
    HST_MISSING_PROPAGATE = 0, /* every result whose window holds it is NaN */
    HST_MISSING_SKIP = 1,      /* it is not a step: its result is NaN, and windows reach past it */
    HST_MISSING_FFILL = 2, /* it takes the value before it; those before any value are skipped */
    HST_MISSING_ERROR = 3, /* it is refused, by its index */
} hst_missing;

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
    hst_missing missing;
    bool log; /* take natural logarithms first; a value of 0 or less is refused, by its index */
    hst_dtype dtype;
    int64_t length; /* values in a series. An expanding plan refuses longer ones; a fixed window
                       only tunes itself by it, and takes 0 for "long" */
} hst_diff_options;

typedef struct hst_diff hst_diff;

/* Gives the window of `options`, without planning.
 * Returns HST_INVALID for options that make no sense, or a window past its limit. */
HST_API hst_status hst_diff_window(const hst_diff_options *options, int64_t *window,
                                   hst_error *error);

/* Plans differencing on `device`.
 *
 * diff: gets the plan, which the caller frees.
 * Returns HST_INVALID as hst_diff_window does, or if `length` is too short for the window. */
HST_API hst_status hst_diff_create(hst_device *device, const hst_diff_options *options,
                                   hst_diff **diff, hst_error *error);

/* The method that the plan picked, as static text: "direct", "overlap-save" or "fft". */
HST_API const char *hst_diff_method_name(const hst_diff *diff);

/* Differences each series. Several threads may run one plan at once.
 *
 * in: the plan's type, with the shape (series, length) or (length) and any strides, in host memory
 *     or on the plan's device.
 * out: the same, and not overlapping `in`. If its rows are shorter they get the last results, so
 *     the start of `in` is history: that drops a warm-up, or continues a series from an earlier
 *     piece. A result is not finite exactly when its window holds a NaN or an infinity, or it
 *     overflows. Skipped values do not count towards the warm-up, so a series that has too few
 *     others is all NaN.
 * stream: the work is queued on it; with NULL it is done when the call returns. The call also waits
 *     with the "fft" method on a GPU, and with `log` or HST_MISSING_ERROR, to learn whether a value
 *     is refused. On the CPU it waits with any rule for missing values but to propagate.
 * Returns HST_INVALID for series shorter than a fixed window, unless the warm-up is partial, and
 * for a value that `log` or `missing` refuses. Then `out` may be partly written. */
HST_API hst_status hst_diff_run(hst_diff *diff, const hst_array *in, const hst_array *out,
                                hst_stream *stream, hst_error *error);

/* The orders that come with a run, in place of the plan's. The window stays the plan's: under
 * `whole_first`, floor(d) of it goes to the whole differences. Each array has rank 0 or 1, with one
 * element or one for each series, and is in host memory or on the plan's device. Like a run's other
 * arrays, and unlike a simulation's parameters, host memory may be read only when the queued work
 * runs: keep it, unchanged, until that is done. */
typedef struct hst_diff_inputs {
    size_t size; /* sizeof(hst_diff_inputs) */
    double d;
    const hst_array *orders;  /* f32 or f64, in place of `d`; or NULL */
    const hst_array *windows; /* i64, each at most the plan's fixed window; or NULL. A series whose
                                 window is 0, or too long for it, is all NaN */
} hst_diff_inputs;

/* As hst_diff_run, at the orders of `inputs`, or with NULL at the plan's own.
 *
 * stream: with one, the call never waits, so what only the arrays could show is not refused. The
 *     log of 0 or less is then -infinity, HST_MISSING_ERROR propagates, and a series with a bad
 *     order or window is all NaN. Only a GPU without f64 waits, since the host does its work. */
HST_API hst_status hst_diff_run_with(hst_diff *diff, const hst_diff_inputs *inputs,
                                     const hst_array *in, const hst_array *out, hst_stream *stream,
                                     hst_error *error);

/* Gives the gradients of sum(cotangent * out) for the run that has these `inputs` and `in`, the
 * same bit for bit at each call. `stream` is as for that run.
 *
 * cotangent: like the run's `out`. It is ignored in a warm-up of NaN, and at skipped values.
 * in_gradient: like `in`; or NULL. A value that is not finite, after the log, gets 0, and adds
 *     nothing to `d_gradient`.
 * d_gradient: like `orders`; or NULL. One element gets the sum over the series. */
HST_API hst_status hst_diff_pull_back(hst_diff *diff, const hst_diff_inputs *inputs,
                                      const hst_array *in, const hst_array *cotangent,
                                      const hst_array *in_gradient, const hst_array *d_gradient,
                                      hst_stream *stream, hst_error *error);

/* Frees a plan. Work that is already queued still completes. Accepts NULL. */
HST_API void hst_diff_free(hst_diff *diff);

/* Differences series as their values arrive, keeping a window of each on the host. One thread at a
 * time may use a filter. */
typedef struct hst_diff_filter hst_diff_filter;

/* Starts a filter.
 *
 * diff: its plan, which must outlive it. Under an expanding plan each series may grow to the plan's
 *     `length`.
 * series: how many there are, from 1.
 * filter: gets the filter, which the caller frees. */
HST_API hst_status hst_diff_filter_create(hst_diff *diff, int64_t series, hst_diff_filter **filter,
                                          hst_error *error);

/* Takes the next values of each series, and gives the results that hst_diff_run would give for
 * them: bit for bit with HST_DIFF_DIRECT, and otherwise within its error bound.
 *
 * in: as for hst_diff_run, with one value a series or any number.
 * out: as for hst_diff_run, but it may overlap `in`; or NULL, to feed in history.
 * Returns HST_INVALID for a value that `log` or `missing` refuses. After any failure the filter is
 * as it was. */
HST_API hst_status hst_diff_filter_push(hst_diff_filter *filter, const hst_array *in,
                                        const hst_array *out, hst_error *error);

/* Gives a filter's state. A series' steps are its values after the log, less those that were
 * skipped and with those that were filled.
 *
 * recent: a matrix of the plan's type in host memory, with a row for each series and at least
 *     `window` columns. Each row gets its latest steps, up to `window`, with the newest last and
 *     zeros before them.
 * steps: gets each series' count of steps. */
HST_API hst_status hst_diff_filter_save(const hst_diff_filter *filter, const hst_array *recent,
                                        int64_t *steps, hst_error *error);

/* Replaces a filter's state by what hst_diff_filter_save gave under the same options. It then goes
 * on as the saved one would, bit for bit.
 * Returns HST_INVALID for a state that no such filter has, and leaves the filter as it was. */
HST_API hst_status hst_diff_filter_restore(hst_diff_filter *filter, const hst_array *recent,
                                           const int64_t *steps, hst_error *error);

/* Frees a filter. Accepts NULL. */
HST_API void hst_diff_filter_free(hst_diff_filter *filter);

/* Turns differences back into levels: x[t] = y[t] - sum over 0 < k < window of w[k] x[t - k]. */
typedef struct hst_inverse hst_inverse;

/* Plans the inverse of differencing.
 *
 * device: whose streams and arrays the plan takes. Differences in host memory are inverted there,
 *     unless the run is queued.
 * options: those that made the differences. Their `length` and `method` are not used.
 * inverse: gets the plan, which the caller frees. It keeps its tables and scratch between runs.
 * Returns HST_INVALID for options that make no sense. */
HST_API hst_status hst_inverse_create(hst_device *device, const hst_diff_options *options,
                                      hst_inverse **inverse, hst_error *error);

/* Inverts each series, after the work that is queued on `stream`, and returns when the levels are
 * written. The arrays have the plan's type, a row for each series and any strides, and are in host
 * memory or on the plan's device. Several threads may run one plan at once.
 *
 * in: the differences.
 * history: original levels, or NULL if `in` holds partial sums. They are used before `start`, and
 *     after that only where `in` is not finite, as in a warm-up. Where neither has a value,
 *     `missing` applies. A series needs window - 1 of them before its first difference, unless the
 *     warm-up is partial.
 * start: in[t] is the difference at history[start + t]. So it is the history's length for forecasts
 *     that follow it, and 0 for hst_diff_run's own output.
 * out: gets the levels. It has the shape of `in`, and must not overlap the other two.
 * Returns HST_INVALID, with nothing written, if levels are lacking, or if rounding would grow past
 * the bound in docs/differencing.md, as it does on long series for 1 < d < 2 without
 * `whole_first`. */
HST_API hst_status hst_inverse_run(hst_inverse *inverse, const hst_array *in,
                                   const hst_array *history, int64_t start, const hst_array *out,
                                   hst_stream *stream, hst_error *error);

/* As hst_inverse_run, with `inputs` and `stream` as for hst_diff_run_with. With a stream, a series
 * that lacks levels, or whose rounding would grow past the bound, is all NaN. Without, a refusal
 * may leave other series written. */
HST_API hst_status hst_inverse_run_with(hst_inverse *inverse, const hst_diff_inputs *inputs,
                                        const hst_array *in, const hst_array *history,
                                        int64_t start, const hst_array *out, hst_stream *stream,
                                        hst_error *error);

/* As hst_diff_pull_back, for the run of the inverse that has these arguments and wrote `out`.
 *
 * in_gradient: like `in`; it must be given.
 * history_gradient: like `history`; or NULL. A level that was not used gets 0. */
HST_API hst_status hst_inverse_pull_back(hst_inverse *inverse, const hst_diff_inputs *inputs,
                                         const hst_array *in, const hst_array *history,
                                         int64_t start, const hst_array *out,
                                         const hst_array *cotangent, const hst_array *in_gradient,
                                         const hst_array *history_gradient,
                                         const hst_array *d_gradient, hst_stream *stream,
                                         hst_error *error);

/* Frees a plan and its scratch. Accepts NULL. */
HST_API void hst_inverse_free(hst_inverse *inverse);

/* Plans the inverse, runs it and frees it in one call, for arrays on the host or any one device. */
HST_API hst_status hst_diff_invert(const hst_diff_options *options, const hst_array *in,
                                   const hst_array *history, int64_t start, const hst_array *out,
                                   hst_error *error);

/* For HST_SCOPED. */
static inline void hst_diff_cleanup(hst_diff **diff)
{
    hst_diff_free(*diff);
}

static inline void hst_diff_filter_cleanup(hst_diff_filter **filter)
{
    hst_diff_filter_free(*filter);
}

static inline void hst_inverse_cleanup(hst_inverse **inverse)
{
    hst_inverse_free(*inverse);
}

HST_END_DECLS

#endif
