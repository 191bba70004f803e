/* Differencing complete series, and its gradients. */
#include "fracdiff/diff.h"

#include "base/error.h"
#include "device/array.h"
#include "device/device.h"
#include "fracdiff/block.h"
#include "fracdiff/cpu/gradient.h"
#include "fracdiff/gpu/run.h"
#include "fracdiff/missing.h"
#include "numeric/rows.h"

static bool takes_steps(const hst_diff *diff)
{
    return diff->log || diff->missing != HST_MISSING_PROPAGATE;
}

static hst_status open_request(const hst_diff *diff, const hst_array *in, const hst_array *out,
                               hst_diff_request *request, hst_error *error)
{
    if (!diff)
        return HST_FAIL_NULL(error, "the plan");
    *request = (hst_diff_request){diff->device, diff->options, .window = diff->window};
    HST_TRY(hst_diff_check_arrays(diff, in, out, &request->in, &request->out, error));
    if (hst_arrays_overlap(&request->in, &request->out))
        return HST_FAIL(error, HST_INVALID, "the output overlaps the input");
    return HST_OK;
}

static hst_status read_inputs(const hst_diff *diff, const hst_diff_inputs *inputs, bool gives_nan,
                              hst_diff_request *request, hst_error *error)
{
    HST_TRY(hst_request_read_inputs(request, inputs, gives_nan, error));
    HST_TRY(hst_request_check_overlap(request, error));
    return hst_diff_check_length(diff, request->in.shape[1],
                                 diff->partial || hst_is_given(&request->windows), error);
}

static hst_status run_on_cpu(const hst_diff_request *group, hst_error *error)
{
    hst_diff_options options = group->options;
    if (!options.expanding) {
        options.length = group->in.shape[1];
        /* A plan would refuse this length. The warm-up covers it. */
        options.length *= options.length >= group->window || options.warmup == HST_WARMUP_PARTIAL;
    }
    HST_SCOPED(diff) plan = NULL;
    HST_TRY(hst_diff_create(group->device, &options, &plan, error));
    plan->gives_nan = group->gives_nan;
    return takes_steps(plan)
               ? hst_diff_block(plan, NULL, group->first_series, &group->in, &group->out, error)
               : hst_diff_convolve(plan, &group->in, &group->out, plan->partial, NULL, error);
}

/* What a GPU refuses goes to the host, which finds the first cause and words it. */
static hst_status run(const hst_diff_request *request, const hst_diff *plan, hst_stream *stream,
                      hst_error *error)
{
    bool is_refused = !hst_gpu_takes(request, !plan);
    if (!is_refused)
        HST_TRY(hst_diff_run_on_gpu(request, plan, &is_refused, stream, error));
    return is_refused ? hst_request_run_on_host(request, run_on_cpu, stream, error) : HST_OK;
}

hst_status hst_diff_queue(const hst_diff_request *request, hst_stream *stream, hst_error *error)
{
    return hst_array_count(&request->out) > 0 ? run(request, NULL, stream, error) : HST_OK;
}

hst_status hst_diff_run(hst_diff *diff, const hst_array *in, const hst_array *out,
                        hst_stream *stream, hst_error *error)
{
    hst_diff_request request;
    hst_stream *resolved = NULL;
    HST_TRY(open_request(diff, in, out, &request, error));
    HST_TRY(hst_stream_resolve(diff->device, stream, &resolved, error));
    HST_TRY(hst_diff_check_length(diff, request.in.shape[1], diff->partial, error));
    if (hst_array_count(&request.out) == 0 || !takes_steps(diff))
        return hst_diff_convolve(diff, &request.in, &request.out, diff->partial, stream, error);
    /* The direct method is a streaming filter's bit for bit, and that takes logs on the host. */
    if (hst_gpu_takes(&request, false) && !(diff->log && diff->options.method == HST_DIFF_DIRECT))
        return hst_rows_finish(run(&request, diff, resolved, error), stream, resolved, error);

    /* Earlier work on the stream may still be writing the input. */
    HST_TRY(hst_stream_wait(resolved, error));
    return hst_diff_block(diff, NULL, 0, &request.in, &request.out, error);
}

hst_status hst_diff_run_with(hst_diff *diff, const hst_diff_inputs *inputs, const hst_array *in,
                             const hst_array *out, hst_stream *stream, hst_error *error)
{
    hst_diff_request request;
    hst_stream *resolved = NULL;
    HST_TRY(open_request(diff, in, out, &request, error));
    HST_TRY(hst_stream_resolve(diff->device, stream, &resolved, error));
    HST_TRY(read_inputs(diff, inputs, stream != NULL, &request, error));
    return hst_rows_finish(hst_diff_queue(&request, resolved, error), stream, resolved, error);
}

hst_status hst_diff_queue_pull_back(const hst_diff_request *request, hst_stream *stream,
                                    hst_error *error)
{
    bool is_refused = !hst_gpu_takes(request, true);
    if (!is_refused)
        HST_TRY(hst_diff_pull_back_on_gpu(request, &is_refused, stream, error));
    return is_refused ? hst_request_run_on_host(request, hst_diff_pull_back_on_cpu, stream, error)
                      : HST_OK;
}

hst_status hst_diff_pull_back(hst_diff *diff, const hst_diff_inputs *inputs, const hst_array *in,
                              const hst_array *cotangent, const hst_array *in_gradient,
                              const hst_array *d_gradient, hst_stream *stream, hst_error *error)
{
    if (!diff)
        return HST_FAIL_NULL(error, "the plan");
    hst_diff_request request = {diff->device, diff->options, .window = diff->window};
    hst_stream *resolved = NULL;
    HST_TRY(hst_stream_resolve(diff->device, stream, &resolved, error));
    HST_TRY(hst_rows_of_input(in, "the input", diff->device, diff->dtype, &request.in, error));
    HST_TRY(hst_rows_of_input(cotangent, "the cotangent", diff->device, diff->dtype,
                              &request.cotangent, error));
    HST_TRY(hst_diff_check_results(&request.in, &request.cotangent, "the cotangent", error));
    if (in_gradient)
        HST_TRY(hst_request_read_like(&request, in_gradient, "the input's gradient", &request.in,
                                      &request.out, error));
    HST_TRY(hst_request_read_d_gradient(&request, d_gradient, error));
    HST_TRY(read_inputs(diff, inputs, stream != NULL, &request, error));
    if (!in_gradient && !d_gradient)
        return HST_OK;
    return hst_rows_finish(hst_diff_queue_pull_back(&request, resolved, error), stream, resolved,
                           error);
}
