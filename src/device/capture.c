#include "device/capture.h"

#include "base/error.h"
#include "device/timeline.h"

#include <stdlib.h>

/* Only whoever has the native stream can begin a capture. */
static void *graph_of(hst_stream *stream, uint64_t *id)
{
    const hst_stream_calls *calls = stream->device->backend->streams;
    return calls->graph_of && atomic_load(&stream->is_exposed) ? calls->graph_of(stream, id) : NULL;
}

bool hst_capture_is_open(hst_stream *stream)
{
    uint64_t id = 0;
    return graph_of(stream, &id) != NULL;
}

bool hst_stream_is_captured(const hst_stream *resolved)
{
    return resolved->is_captured;
}

static void end_capture(void *capture)
{
    hst_timeline_advance(capture, UINT64_MAX);
    hst_timeline_release(capture);
}

/* With the stream's lock held. The stream and the graph each hold a reference. */
static hst_status begin_capture(hst_stream *stream, void *graph, uint64_t id, hst_error *error)
{
    hst_device *device = stream->device;
    hst_stream *capture = calloc(1, sizeof *capture);
    if (!capture)
        return HST_FAIL_MEMORY(error, "a stream");
    hst_timeline_start(capture, device);
    capture->native = stream->native;
    capture->is_captured = true;
    capture->capture_id = id;
    HST_TRY(device->backend->streams->watch_graph(device, graph, end_capture, capture, error));
    hst_timeline_retain(capture);
    if (stream->capture)
        hst_timeline_release(stream->capture);
    stream->capture = capture;
    return HST_OK;
}

hst_status hst_capture_resolve(hst_stream *stream, hst_stream **resolved, hst_error *error)
{
    uint64_t id = 0;
    void *graph = graph_of(stream, &id);
    *resolved = stream;
    if (!graph)
        return HST_OK;
    hst_lock(&stream->lock);
    bool is_known = stream->capture && stream->capture->capture_id == id;
    hst_status status = is_known ? HST_OK : begin_capture(stream, graph, id, error);
    if (status == HST_OK)
        *resolved = stream->capture;
    hst_unlock(&stream->lock);
    return status;
}

hst_status hst_capture_refuse_wait(hst_error *error)
{
    return HST_FAIL(
        error, HST_UNSUPPORTED,
        "this call has to wait for its stream, so it cannot be captured in a CUDA graph");
}
