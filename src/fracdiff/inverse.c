/* The inverse's plan, and its calls. */
#include "fracdiff/inverse.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "fracdiff/diff.h"
#include "fracdiff/gpu/run.h"
#include "fracdiff/options.h"
#include "fracdiff/portable/growth.h"
#include "fracdiff/recursion.h"
#include "fracdiff/weights.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <stdlib.h>

struct hst_inverse {
    hst_device *device;
    hst_diff_options options;
    int64_t window; /* unless it is expanding */
    hst_workspaces workspaces;
};

static hst_status read_arrays(hst_diff_request *call, const hst_array *in, const hst_array *history,
                              const hst_array *out, hst_error *error)
{
    const hst_device *device = call->device;
    hst_dtype dtype = call->options.dtype;
    HST_TRY(hst_rows_of_input(in, "the input", device, dtype, &call->in, error));
    HST_TRY(hst_rows_of_output(out, "the output", device, dtype, &call->out, error));
    const int64_t *shape = call->in.shape;
    if (history)
        HST_TRY(hst_rows_of_input(history, "the history", device, dtype, &call->history, error));
    if (call->out.shape[0] != shape[0] || call->out.shape[1] != shape[1])
        return HST_FAIL(error, HST_INVALID,
                        "the output is %" PRId64 " x %" PRId64 ", but the input is %" PRId64
                        " x %" PRId64,
                        call->out.shape[0], call->out.shape[1], shape[0], shape[1]);
    if (history && call->history.shape[0] != shape[0])
        return HST_FAIL(error, HST_INVALID,
                        "the history has %" PRId64 " series, but the input has %" PRId64,
                        call->history.shape[0], shape[0]);
    if (call->start < 0 || call->start > call->history.shape[1])
        return HST_FAIL(error, HST_INVALID,
                        "start is %" PRId64 "; it must be from 0 to the history's length, %" PRId64,
                        call->start, call->history.shape[1]);
    if (hst_arrays_overlap(&call->out, &call->in) ||
        (history && hst_arrays_overlap(&call->out, &call->history)))
        return HST_FAIL(error, HST_INVALID, "the output overlaps the input or the history");
    return HST_OK;
}

hst_status hst_inverse_create(hst_device *device, const hst_diff_options *options,
                              hst_inverse **inverse, hst_error *error)
{
    if (!inverse)
        return HST_FAIL_NULL(error, "the place for the plan");
    *inverse = NULL;
    if (!device)
        return HST_FAIL_NULL(error, "the device");
    hst_inverse plan = {device, .workspaces = hst_inverse_workspaces()};
    hst_diff_options given;
    HST_TRY(hst_options_read(options, &given, sizeof given, "hst_diff_options", error));
    given.size = sizeof given;
    given.length = 1;
    HST_TRY(hst_diff_options_read(&given, &plan.options, &plan.window, error));
    *inverse = malloc(sizeof plan);
    if (!*inverse)
        return HST_FAIL_MEMORY(error, "a plan");
    **inverse = plan;
    return HST_OK;
}

static hst_status open_request(hst_inverse *inverse, const hst_array *in, const hst_array *history,
                               int64_t start, const hst_array *out, hst_diff_request *request,
                               hst_error *error)
{
    if (!inverse)
        return HST_FAIL_NULL(error, "the plan");
    *request =
        (hst_diff_request){inverse->device, inverse->options, inverse->window, .start = start};
    HST_TRY(read_arrays(request, in, history, out, error));
    request->options.length = hst_max(1, start + request->in.shape[1]);
    return request->options.expanding
               ? hst_weights_count(&request->options, &request->window, error)
               : HST_OK;
}

static hst_status find_growth(const hst_diff_request *request, bool *may_grow, hst_error *error)
{
    int64_t steps = request->in.shape[1];
    if (CANNOT_GROW(request->options.d, steps))
        return HST_OK;
    hst_recursion recursion;
    hst_status status = hst_recursion_create(&request->options, request->window,
                                             request->start + steps, &recursion, error);
    if (status == HST_OK)
        *may_grow =
            hst_recursion_check_growth(&recursion, &request->options, steps, NULL) != HST_OK;
    hst_recursion_free(&recursion);
    return status;
}

static hst_status invert(const hst_diff_request *request, hst_stream *stream, hst_error *error)
{
    if (request->in.shape[0] == 0 || (request->in.shape[1] == 0 && !hst_is_given(&request->levels)))
        return HST_OK;
    bool is_refused = !hst_inverse_suits_gpu(request);
    /* A GPU finds the growth only as it writes. */
    if (!is_refused && request->kept)
        HST_TRY(find_growth(request, &is_refused, error));
    if (!is_refused)
        HST_TRY(hst_inverse_run_on_gpu(request, NULL, &is_refused, stream, error));
    return is_refused ? hst_request_run_on_host(request, hst_inverse_on_cpu, stream, error)
                      : HST_OK;
}

static hst_status run(hst_inverse *inverse, const hst_diff_inputs *inputs, bool gives_nan,
                      hst_diff_request *request, hst_stream *stream, hst_error *error)
{
    hst_stream *resolved = NULL;
    HST_TRY(hst_stream_resolve(inverse->device, stream, &resolved, error));
    request->kept = gives_nan ? NULL : &inverse->workspaces;
    HST_TRY(hst_request_read_inputs(request, inputs, gives_nan, error));
    HST_TRY(hst_request_check_overlap(request, error));
    return hst_rows_finish(invert(request, resolved, error), gives_nan ? stream : NULL, resolved,
                           error);
}

hst_status hst_inverse_run(hst_inverse *inverse, const hst_array *in, const hst_array *history,
                           int64_t start, const hst_array *out, hst_stream *stream,
                           hst_error *error)
{
    hst_diff_request request;
    HST_TRY(open_request(inverse, in, history, start, out, &request, error));
    return run(inverse, NULL, false, &request, stream, error);
}

hst_status hst_inverse_run_with(hst_inverse *inverse, const hst_diff_inputs *inputs,
                                const hst_array *in, const hst_array *history, int64_t start,
                                const hst_array *out, hst_stream *stream, hst_error *error)
{
    hst_diff_request request;
    HST_TRY(open_request(inverse, in, history, start, out, &request, error));
    return run(inverse, inputs, stream != NULL, &request, stream, error);
}

/* The levels satisfy y = filter(levels), so moving d moves them as moving y by minus the filter's
 * own change would. */
static hst_status pull_back_to_d(const hst_diff_request *done, const hst_array *d_gradient,
                                 hst_stream *stream, hst_error *error)
{
    hst_diff_request request = {done->device,
                                done->options,
                                done->window,
                                .gives_nan = true,
                                .negates = true,
                                .orders = done->orders,
                                .windows = done->windows,
                                .in = done->levels,
                                .cotangent = done->out,
                                .d_gradient = *d_gradient};
    request.options.warmup = HST_WARMUP_PARTIAL;
    if (request.options.missing == HST_MISSING_ERROR)
        request.options.missing = HST_MISSING_PROPAGATE;
    HST_SCOPED(buffer) joined = NULL;
    int64_t series = done->in.shape[0];
    int64_t length = done->start + done->in.shape[1];
    if (done->start > 0 && series > 0) {
        hst_dtype dtype = done->options.dtype;
        HST_TRY(hst_buffer_create(done->device, series * length * (int64_t)hst_dtype_size(dtype),
                                  stream, &joined, error));
        request.in = hst_buffer_matrix(joined, dtype, series, length);
        const hst_array before = hst_matrix_columns(&done->history, 0, done->start);
        HST_TRY(hst_rows_join(&request.in, &before, &done->levels, stream, error));
    }
    return hst_diff_queue_pull_back(&request, stream, error);
}

hst_status hst_inverse_pull_back(hst_inverse *inverse, const hst_diff_inputs *inputs,
                                 const hst_array *in, const hst_array *history, int64_t start,
                                 const hst_array *out, const hst_array *cotangent,
                                 const hst_array *in_gradient, const hst_array *history_gradient,
                                 const hst_array *d_gradient, hst_stream *stream, hst_error *error)
{
    hst_diff_request request;
    hst_stream *resolved = NULL;
    HST_TRY(open_request(inverse, in, history, start, in_gradient, &request, error));
    HST_TRY(hst_stream_resolve(inverse->device, stream, &resolved, error));
    HST_TRY(
        hst_request_read_like(&request, out, "the output", &request.in, &request.levels, error));
    HST_TRY(hst_request_read_like(&request, cotangent, "the cotangent", &request.in,
                                  &request.cotangent, error));
    if (history_gradient)
        HST_TRY(hst_request_read_like(&request, history_gradient, "the history's gradient",
                                      &request.history, &request.history_gradient, error));
    HST_TRY(hst_request_read_d_gradient(&request, d_gradient, error));
    HST_TRY(hst_request_read_inputs(&request, inputs, stream != NULL, error));
    HST_TRY(hst_request_check_overlap(&request, error));
    const hst_array slopes = request.d_gradient;
    request.d_gradient = (hst_array){0};
    hst_status status = invert(&request, resolved, error);
    if (status == HST_OK && d_gradient)
        status = pull_back_to_d(&request, &slopes, resolved, error);
    return hst_rows_finish(status, stream, resolved, error);
}

void hst_inverse_free(hst_inverse *inverse)
{
    if (inverse)
        hst_workspaces_free(&inverse->workspaces);
    free(inverse);
}

hst_status hst_diff_invert(const hst_diff_options *options, const hst_array *in,
                           const hst_array *history, int64_t start, const hst_array *out,
                           hst_error *error)
{
    hst_device *device = NULL;
    HST_TRY(hst_device_open("cpu", &device, error));
    const hst_array *arrays[] = {in, history, out};
    for (size_t i = 0; i < HST_COUNT(arrays); i++)
        if (arrays[i] && !hst_array_on_host(arrays[i]))
            device = arrays[i]->device;
    hst_inverse *plan = NULL;
    HST_TRY(hst_inverse_create(device, options, &plan, error));
    hst_status status = hst_inverse_run(plan, in, history, start, out, NULL, error);
    hst_inverse_free(plan);
    return status;
}
