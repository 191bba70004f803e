/* A causal filter, and what its CPU and GPU drivers share. */
#ifndef HST_FRACDIFF_FILTER_H
#define HST_FRACDIFF_FILTER_H

#include <hurstle/diff.h>

#include "fracdiff/portable/layout.h"

typedef struct hst_filter {
    hst_dtype dtype;
    hst_diff_method method;
    int64_t window;
    int64_t length; /* of the series to tune for; 0 for a long one */
    const double *weights;
    int64_t integer_order; /* ordinary differences to take before the weights; only on the CPU */
    bool holds_difference; /* the weights have 1 - B as a factor; only on a GPU */
} hst_filter;

/* Rows in the device's reach. Positions up to `split` are the head: missing, or else direct partial
 * sums. The rest are the body, which the plan's method does. */
typedef struct hst_filter_rows {
    hst_array in;
    hst_array out;
    int64_t begin; /* the position of the output's first column */
    int64_t split;
    bool head_missing;
} hst_filter_rows;

/* The first member of each driver's own state. */
typedef struct hst_filter_driver hst_filter_driver;
struct hst_filter_driver {
    /* Queues the work on a resolved stream. */
    hst_status (*run)(hst_filter_driver *driver, const hst_filter_rows *rows, hst_stream *stream,
                      hst_error *error);
    /* Queued work still completes. */
    void (*free)(hst_filter_driver *driver);
    const char *method_name;
};

hst_status hst_filter_plan_cpu(hst_device *device, const hst_filter *filter,
                               hst_filter_driver **driver, hst_error *error);
hst_status hst_filter_plan_gpu(hst_device *device, const hst_filter *filter,
                               hst_filter_driver **driver, hst_error *error);

enum { HST_FILTER_MAX_BITS = 29 };

static inline bool hst_filter_wants_fft(const hst_filter *filter, int64_t longest_direct_window)
{
    return filter->method == HST_DIFF_FFT ||
           (filter->method == HST_DIFF_AUTO && filter->window > longest_direct_window);
}

int64_t hst_filter_halo(int64_t window);

/* The transform of 2^min_bits to 2^max_bits points that costs least, given what a point of each
 * size costs and the segments in a piece. 0 if the window is too long for all of them. */
int hst_filter_best_bits(const hst_filter *filter, int min_bits, int max_bits, int segments,
                         double (*point_cost)(hst_dtype dtype, int bits));

/* The head and the body in pieces of `span` results. With no results there are no pieces. */
hst_diff_layout hst_filter_head(const hst_filter_rows *rows, int64_t window, int64_t span);
hst_diff_layout hst_filter_body(const hst_filter_rows *rows, int64_t window, int64_t span);

/* Tables in the filter's type, which the caller frees; NULL when memory runs out. Gain k is the sum
 * of weights 0 to k, and the last is repeated PIECE_ALIGNMENT times more. */
void *hst_filter_weights(const hst_filter *filter);
void *hst_filter_gains(const hst_filter *filter);

/* The weights' transform over `size`, as hst_real_fft leaves it. The caller frees it. */
hst_status hst_filter_spectrum(const hst_filter *filter, int64_t size, double **spectrum,
                               hst_error *error);

#endif
