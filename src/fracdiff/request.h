/* One call of the filter, its inverse or their gradients, with the orders that came with it. */
#ifndef HST_FRACDIFF_REQUEST_H
#define HST_FRACDIFF_REQUEST_H

#include "numeric/cpu/workspaces.h"

#include <hurstle/diff.h>

/* Every array is a checked matrix with a row for each series, or is zeroed if the call has none.
 * `orders`, `windows` and `d_gradient` have one column, and may have one row for all. */
typedef struct hst_diff_request {
    hst_device *device;
    hst_diff_options options; /* the plan's, with the run's `d` */
    int64_t window;           /* the plan's, with its whole differences */
    bool gives_nan;           /* in place of a refusal that only the arrays could show */
    bool negates;             /* the gradient in d */
    int64_t first_series;     /* for messages */
    hst_workspaces *kept;     /* the plan's own, if it is run at its own order; or NULL */
    int64_t start;
    hst_array orders;
    hst_array windows;
    hst_array in;
    hst_array history;
    hst_array levels; /* that the inverse gave */
    hst_array cotangent;
    hst_array out; /* the results, or the gradient of `in` */
    hst_array history_gradient;
    hst_array d_gradient;
} hst_diff_request;

static inline bool hst_is_given(const hst_array *array)
{
    return array->rank > 0;
}

/* Takes a caller's inputs, which may be NULL, once the rest of the request is set. */
hst_status hst_request_read_inputs(hst_diff_request *request, const hst_diff_inputs *inputs,
                                   bool gives_nan, hst_error *error);

/* Checks an array that has the shape of `like`, and gives it as a matrix. */
hst_status hst_request_read_like(const hst_diff_request *request, const hst_array *array,
                                 const char *role, const hst_array *like, hst_array *rows,
                                 hst_error *error);

/* Takes the place for the gradient in d, which may be NULL. */
hst_status hst_request_read_d_gradient(hst_diff_request *request, const hst_array *d_gradient,
                                       hst_error *error);

/* Refuses an array that is written, if it overlaps itself or another. */
hst_status hst_request_check_overlap(const hst_diff_request *request, hst_error *error);

/* The request for `count` of its series. */
hst_diff_request hst_request_slice(const hst_diff_request *request, int64_t first, int64_t count);

enum { HST_REQUEST_ARRAYS = 9, HST_REQUEST_READS = 6 };

/* Lists the arrays, from those that are read to those that are written. */
void hst_request_arrays(hst_diff_request *request, hst_array *arrays[HST_REQUEST_ARRAYS]);

/* Does the work for series in host memory that share the order and window in `options`. Their
 * `d_gradient`, if any, has a double for each. */
typedef hst_status hst_order_work(const hst_diff_request *group, hst_error *error);

/* Runs a request on the CPU's threads, with a GPU's arrays copied there and back. It is queued if
 * it is the CPU's and gives NaN. Otherwise it waits for the resolved stream, and is then done. */
hst_status hst_request_run_on_host(const hst_diff_request *request, hst_order_work *work,
                                   hst_stream *stream, hst_error *error);

#endif
