/* OpenCL streams are in-order queues, and a mark is a marker's event. */
#include "device/opencl/driver.h"

#include <stdlib.h>

static hst_status check_adopted(const hst_stream *stream, hst_error *error)
{
    if (!stream->native)
        return HST_FAIL_NULL(error, "the command queue");
    void *context = NULL;
    cl_ulong properties = 0;
    HST_TRY(HST_OPENCL(error, clGetCommandQueueInfo, stream->native, CL_QUEUE_CONTEXT,
                       sizeof context, &context, NULL));
    HST_TRY(HST_OPENCL(error, clGetCommandQueueInfo, stream->native, CL_QUEUE_PROPERTIES,
                       sizeof properties, &properties, NULL));
    if (context != stream->device->native)
        return HST_FAIL(error, HST_INVALID, "the command queue is not of the context of %s",
                        stream->device->name);
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        return HST_FAIL(error, HST_INVALID, "the command queue runs out of order");
    return HST_OK;
}

static hst_status create_queue(hst_stream *stream, hst_error *error)
{
    const hst_opencl_device *card = stream->device->state;
    cl_int result = CL_SUCCESS;
    stream->native = hst_opencl.clCreateCommandQueue(stream->device->native, card->id,
                                                     CL_QUEUE_PROFILING_ENABLE, &result);
    return hst_opencl_check(result, "clCreateCommandQueue", error);
}

static hst_status open_stream(hst_stream *stream, hst_error *error)
{
    stream->state = calloc(1, sizeof(hst_opencl_counts));
    if (!stream->state)
        return HST_FAIL_MEMORY(error, "a stream");
    hst_status status =
        stream->is_adopted ? check_adopted(stream, error) : create_queue(stream, error);
    if (status != HST_OK)
        free(stream->state);
    return status;
}

static void close_stream(hst_stream *stream)
{
    if (!stream->is_adopted)
        hst_opencl.clReleaseCommandQueue(stream->native);
    free(stream->state);
}

/* Without a flush a command need not start until someone waits. */
hst_status hst_opencl_submit(hst_stream *stream, hst_status status, hst_error *error)
{
    hst_opencl_counts *counts = stream->state;
    atomic_fetch_add(&counts->queued, 1);
    return status == HST_OK ? HST_OPENCL(error, clFlush, stream->native) : status;
}

/* Mesa's Rusticl 22.3 returns from clFinish before the work is done, but not from a wait for an
 * event. With no marker to be had, clFinish is still better than leaving the work in flight. */
hst_status hst_opencl_finish(cl_command_queue queue, hst_error *error)
{
    cl_event marker = NULL;
    hst_status status = HST_OPENCL(error, clEnqueueMarkerWithWaitList, queue, 0, NULL, &marker);
    if (status != HST_OK) {
        hst_opencl.clFinish(queue);
        return status;
    }
    status = HST_OPENCL(error, clWaitForEvents, 1, &marker);
    hst_opencl.clReleaseEvent(marker);
    return status;
}

/* Two waits may store their counts out of order, which only makes an idle queue seem busy. */
static hst_status wait_stream(hst_stream *stream, hst_error *error)
{
    hst_opencl_counts *counts = stream->state;
    uint64_t queued = atomic_load(&counts->queued);
    HST_TRY(hst_opencl_finish(stream->native, error));
    atomic_store(&counts->finished, queued);
    return HST_OK;
}

static bool is_idle(hst_stream *stream)
{
    hst_opencl_counts *counts = stream->state;
    return !atomic_load(&stream->is_exposed) &&
           atomic_load(&counts->finished) == atomic_load(&counts->queued);
}

static void free_mark(hst_device *device, void *mark)
{
    (void)device;
    hst_opencl.clReleaseEvent(mark);
}

/* The flush is also what allows another queue to wait for the event. */
static hst_status put_mark(hst_stream *stream, bool timed, void **mark, hst_error *error)
{
    (void)timed;
    cl_event event = NULL;
    HST_TRY(HST_OPENCL(error, clEnqueueMarkerWithWaitList, stream->native, 0, NULL, &event));
    if (*mark)
        free_mark(stream->device, *mark);
    *mark = event;
    return HST_OPENCL(error, clFlush, stream->native);
}

static hst_status follow(hst_stream *stream, void *mark, hst_error *error)
{
    cl_event event = mark;
    hst_status status =
        HST_OPENCL(error, clEnqueueBarrierWithWaitList, stream->native, 1, &event, NULL);
    return hst_opencl_submit(stream, status, error);
}

static hst_status wait_mark(hst_device *device, void *mark, hst_error *error)
{
    (void)device;
    cl_event event = mark;
    return HST_OPENCL(error, clWaitForEvents, 1, &event);
}

static hst_status query_mark(hst_device *device, void *mark, bool *done, hst_error *error)
{
    cl_int state = CL_COMPLETE;
    hst_status status = HST_OPENCL(error, clGetEventInfo, mark, CL_EVENT_COMMAND_EXECUTION_STATUS,
                                   sizeof state, &state, NULL);
    /* A failed query says nothing of the work, so only a wait makes it done. */
    if (status != HST_OK)
        wait_mark(device, mark, NULL);
    *done = state <= CL_COMPLETE;
    HST_TRY(status);
    return *done ? hst_opencl_check(state, "the work before an event", error) : HST_OK;
}

static hst_status elapsed(hst_device *device, void *start, void *end, double *seconds,
                          hst_error *error)
{
    (void)device;
    cl_ulong first = 0;
    cl_ulong second = 0;
    HST_TRY(HST_OPENCL(error, clGetEventProfilingInfo, start, CL_PROFILING_COMMAND_END,
                       sizeof first, &first, NULL));
    HST_TRY(HST_OPENCL(error, clGetEventProfilingInfo, end, CL_PROFILING_COMMAND_END, sizeof second,
                       &second, NULL));
    *seconds = 1e-9 * (double)(int64_t)(second - first);
    return HST_OK;
}

const hst_stream_calls hst_opencl_streams = {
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
};
