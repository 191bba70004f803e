#include "fracdiff/gpu/call.h"

#include "base/error.h"
#include "device/array.h"
#include "fracdiff/options.h"
#include "numeric/rows.h"

#include <math.h>

enum { SCRATCH_BYTES = 512 << 20, MAX_LENGTH = 1 << 30 };

bool hst_gpu_takes(const hst_diff_request *request, bool makes_tables)
{
    const hst_device_limits *limits = hst_device_limits_of(request->device);
    return limits->kind != HST_DEVICE_CPU && (limits->has_f64 || !makes_tables) &&
           limits->max_threads >= 256 &&
           hst_max(request->history.shape[1], request->in.shape[1]) < MAX_LENGTH - request->start;
}

hst_status hst_gpu_scratch(const hst_gpu_part *part, int64_t count, size_t size,
                           hst_buffer **buffer)
{
    return hst_buffer_create(part->request.device, hst_max(1, count) * (int64_t)size, part->stream,
                             buffer, part->error);
}

hst_argument hst_gpu_memory(const hst_gpu_part *part, const hst_array *array)
{
    bool is_there = hst_is_given(array) && hst_array_count(array) > 0;
    return is_there ? (hst_argument)HST_MEMORY(array) : (hst_argument)HST_BUFFER(part->refused);
}

hst_view hst_view_of(const hst_array *array)
{
    if (!hst_is_given(array))
        return (hst_view){0};
    return (hst_view){hst_element_offset(array), array->shape[0] > 1 ? array->strides[0] : 0,
                      array->strides[1], 8 * (int64_t)hst_dtype_size(array->dtype)};
}

hst_order_layout hst_order_layout_of(const hst_diff_request *request)
{
    return (hst_order_layout){request->options.d,
                              request->window,
                              hst_view_of(&request->orders),
                              hst_view_of(&request->windows),
                              request->options.whole_first,
                              request->options.expanding,
                              hst_diff_is_partial(&request->options)};
}

#define WITH_WINDOWS(text)                       \
    {                                            \
        text " -DWINDOWS=0", text " -DWINDOWS=1" \
    }
#define WITH_GAPS(text)                                                    \
    {                                                                      \
        WITH_WINDOWS(text " -DGAPS=0"), WITH_WINDOWS(text " -DGAPS=1"),    \
            WITH_WINDOWS(text " -DGAPS=2"), WITH_WINDOWS(text " -DGAPS=3") \
    }

const char *hst_steps_defines(const hst_diff_request *request)
{
    static const char *const defines[2][4][2] = {WITH_GAPS("-DLOG=0"), WITH_GAPS("-DLOG=1")};
    int gaps = hst_has_gaps(request) ? (int)request->options.missing : 0;
    if (gaps == HST_MISSING_SKIP && request->in.shape[1] <= UINT16_MAX)
        gaps = 3;
    return defines[request->options.log][gaps][hst_is_given(&request->windows)];
}

static bool is_in_reach(const hst_gpu_job *job, const hst_diff_request *request,
                        const hst_array *array)
{
    if (!hst_is_given(array) || hst_array_count(array) == 0 || array == &request->d_gradient)
        return true;
    bool needs_rows = job->needs_rows && (array == &request->in || array == &request->out);
    return !hst_array_on_host(array) && (!needs_rows || array->strides[1] == 1);
}

static hst_status run_part(const hst_gpu_job *job, hst_gpu_part *part)
{
    hst_diff_request slice = part->request;
    hst_array *given[HST_REQUEST_ARRAYS];
    hst_array *staged[HST_REQUEST_ARRAYS];
    hst_request_arrays(&slice, given);
    hst_request_arrays(&part->request, staged);
    hst_status status = HST_OK;
    for (int i = 0; i < HST_REQUEST_ARRAYS && status == HST_OK; i++) {
        if (!is_in_reach(job, &slice, given[i]))
            status = hst_rows_stage(given[i], slice.device, part->stream, staged[i], part->error);
        if (status == HST_OK && i < HST_REQUEST_READS && staged[i]->buffer != given[i]->buffer)
            status = hst_array_copy(staged[i], given[i], part->stream, part->error);
        if (status == HST_OK)
            status = hst_array_use(staged[i], part->stream, part->error);
    }
    if (status == HST_OK)
        status = job->work(part);
    for (int i = 0; i < HST_REQUEST_ARRAYS; i++) {
        if (status == HST_OK && i >= HST_REQUEST_READS && staged[i]->buffer != given[i]->buffer)
            status = hst_array_copy(given[i], staged[i], part->stream, part->error);
        hst_rows_release(given[i], staged[i]);
    }
    return status;
}

static int64_t series_at_once(const hst_gpu_job *job, const hst_diff_request *request)
{
    int64_t bytes = hst_min(SCRATCH_BYTES, hst_device_limits_of(request->device)->max_buffer_bytes);
    int64_t count = hst_max(1, bytes / hst_max(64, job->series_bytes));
    hst_array *arrays[HST_REQUEST_ARRAYS];
    hst_request_arrays((hst_diff_request *)request, arrays);
    for (int i = 0; i < HST_REQUEST_ARRAYS; i++)
        if (!is_in_reach(job, request, arrays[i]))
            count = hst_min(count, hst_rows_a_stage(arrays[i]));
    return count;
}

hst_status hst_gpu_job_run(const hst_gpu_job *job, const hst_diff_request *request,
                           bool *is_refused, hst_stream *stream, hst_error *error)
{
    bool has_plain_order = !hst_is_given(&request->orders) && !hst_is_given(&request->windows) &&
                           fabs(request->options.d) <= LARGEST_PLAIN_ORDER;
    bool checks = !request->gives_nan && (job->may_refuse || !has_plain_order);
    int found = 0;
    HST_SCOPED(buffer) refused = NULL;
    HST_TRY(hst_buffer_create(request->device, sizeof(double), stream, &refused, error));
    if (checks)
        HST_TRY(hst_buffer_fill(refused, 0, sizeof found, &found, sizeof found, stream, error));
    int64_t at_once = series_at_once(job, request);
    for (int64_t done = 0; done < request->in.shape[0]; done += at_once) {
        hst_gpu_part part = {hst_request_slice(request, done, at_once),
                             done,
                             checks,
                             refused,
                             stream,
                             job->context,
                             error};
        HST_TRY(run_part(job, &part));
    }
    if (checks)
        HST_TRY(hst_rows_finish(hst_buffer_read(refused, 0, &found, sizeof found, stream, error),
                                NULL, stream, error));
    *is_refused = found;
    return HST_OK;
}
