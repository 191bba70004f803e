/* CUDA streams and events. */
#include "device/cuda/driver.h"

static hst_status open_stream(hst_stream *stream, hst_error *error)
{
    hst_device *device = stream->device;
    if (!stream->is_adopted) {
        CUstream made = NULL;
        HST_TRY(HST_CUDA(device, error, cuStreamCreateWithPriority, &made, CU_STREAM_NON_BLOCKING,
                         stream->is_urgent ? -1 : 0));
        stream->native = made;
        return HST_OK;
    }
    CUcontext context = NULL;
    HST_TRY(HST_CUDA(device, error, cuStreamGetCtx, stream->native, &context));
    if (context != device->native)
        return HST_FAIL(error, HST_INVALID, "the stream is not of the primary context of %s",
                        device->name);
    return HST_OK;
}

static void close_stream(hst_stream *stream)
{
    if (!stream->is_adopted)
        HST_CUDA_RESULT(stream->device, cuStreamDestroy_v2, stream->native);
}

static hst_status wait_stream(hst_stream *stream, hst_error *error)
{
    return HST_CUDA(stream->device, error, cuStreamSynchronize, stream->native);
}

/* After a fault the context runs nothing more, and the next wait reports it. But a query may fail
 * for another reason, so both queries then wait, which a fault ends at once. */
static bool is_idle(hst_stream *stream)
{
    CUresult result = HST_CUDA_RESULT(stream->device, cuStreamQuery, stream->native);
    if (result != CUDA_SUCCESS && result != CUDA_ERROR_NOT_READY)
        wait_stream(stream, NULL);
    return result != CUDA_ERROR_NOT_READY;
}

static void free_mark(hst_device *device, void *mark)
{
    HST_CUDA_RESULT(device, cuEventDestroy_v2, mark);
}

static hst_status put_mark(hst_stream *stream, bool timed, void **mark, hst_error *error)
{
    CUevent event = *mark;
    if (!event)
        HST_TRY(HST_CUDA(stream->device, error, cuEventCreate, &event,
                         timed ? CU_EVENT_DEFAULT : CU_EVENT_DISABLE_TIMING));
    hst_status status = HST_CUDA(stream->device, error, cuEventRecord, event, stream->native);
    if (status == HST_OK)
        *mark = event;
    else if (!*mark)
        free_mark(stream->device, event);
    return status;
}

static hst_status follow(hst_stream *stream, void *mark, hst_error *error)
{
    return HST_CUDA(stream->device, error, cuStreamWaitEvent, stream->native, mark, 0);
}

static hst_status wait_mark(hst_device *device, void *mark, hst_error *error)
{
    return HST_CUDA(device, error, cuEventSynchronize, mark);
}

static hst_status query_mark(hst_device *device, void *mark, bool *done, hst_error *error)
{
    CUresult result = HST_CUDA_RESULT(device, cuEventQuery, mark);
    *done = result != CUDA_ERROR_NOT_READY;
    if (*done && result != CUDA_SUCCESS)
        wait_mark(device, mark, NULL);
    return *done ? hst_cuda_check(result, "cuEventQuery", error) : HST_OK;
}

static hst_status elapsed(hst_device *device, void *start, void *end, double *seconds,
                          hst_error *error)
{
    float milliseconds = 0;
    HST_TRY(HST_CUDA(device, error, cuEventElapsedTime, &milliseconds, start, end));
    *seconds = 1e-3 * milliseconds;
    return HST_OK;
}

/* If the query fails, so does whatever is next queued on the stream. */
static void *graph_of(hst_stream *stream, uint64_t *id)
{
    if (!hst_cuda.has_graphs || !stream->native)
        return NULL;
    CUstreamCaptureStatus state = 0;
    CUgraph graph = NULL;
    CUresult result = HST_CUDA_RESULT(stream->device, cuStreamGetCaptureInfo_v2, stream->native,
                                      &state, id, &graph, NULL, NULL);
    return result == CUDA_SUCCESS && state == CU_STREAM_CAPTURE_STATUS_ACTIVE ? graph : NULL;
}

static hst_status watch_graph(hst_device *device, void *graph, void (*end)(void *context),
                              void *context, hst_error *error)
{
    CUuserObject object = NULL;
    hst_status status = HST_CUDA(device, error, cuUserObjectCreate, &object, context, end, 1,
                                 CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
    if (status != HST_OK) {
        end(context);
        return status;
    }
    status = HST_CUDA(device, error, cuGraphRetainUserObject, graph, object, 1, 0);
    HST_CUDA_RESULT(device, cuUserObjectRelease, object, 1);
    return status;
}

const hst_stream_calls hst_cuda_streams = {
    .open = open_stream,
    .close = close_stream,
    .wait = wait_stream,
    .is_idle = is_idle,
    .mark = put_mark,
    .follow = follow,
    .query_mark = query_mark,
    .wait_mark = wait_mark,
    .elapsed = elapsed,
    .free_mark = free_mark,
    .graph_of = graph_of,
    .watch_graph = watch_graph,
};
