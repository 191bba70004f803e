/* Requests on a GPU. Each is queued on a resolved stream. One that does not give NaN then waits, if
 * anything could be refused, and sets `*is_refused` for the host to find the cause. */
#ifndef HST_FRACDIFF_GPU_RUN_H
#define HST_FRACDIFF_GPU_RUN_H

#include "fracdiff/request.h"

#include "fracdiff/portable/call.h"

/* Up to this |d| no weight overflows, and the whole differences are few. */
enum { LARGEST_PLAIN_ORDER = 3 };

/* Whether its device is a GPU that can do it. One makes its own tables only in f64. */
bool hst_gpu_takes(const hst_diff_request *request, bool makes_tables);

/* Whether a window is too long for the transforms whose tables a GPU makes itself. */
bool hst_gpu_needs_plan(hst_device *device, hst_dtype dtype, int64_t window);

/* With the tables of `plan`, or if that is NULL those of the request's orders. */
hst_status hst_diff_run_on_gpu(const hst_diff_request *request, const hst_diff *plan,
                               bool *is_refused, hst_stream *stream, hst_error *error);

hst_status hst_diff_pull_back_on_gpu(const hst_diff_request *request, bool *is_refused,
                                     hst_stream *stream, hst_error *error);

/* False too where the host, if it may be waited for, would be far faster. */
bool hst_inverse_suits_gpu(const hst_diff_request *request);

/* As hst_inverse_on_cpu. `surveys`, unless NULL, is pinned memory that gets each series' whole
 * survey. Without an output in the request, only the start of each is found. */
hst_status hst_inverse_run_on_gpu(const hst_diff_request *request, hst_buffer *surveys,
                                  bool *is_refused, hst_stream *stream, hst_error *error);

#endif
