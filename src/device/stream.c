/* Creating, adopting, choosing and waiting for streams. */
#include "base/error.h"
#include "device/capture.h"
#include "device/timeline.h"

#include <stdlib.h>

typedef enum stream_kind { ORDINARY, URGENT, ADOPTED } stream_kind;

static hst_status open_stream(hst_device *device, stream_kind kind, void *native,
                              hst_stream **stream, hst_error *error)
{
    if (!stream)
        return HST_FAIL_NULL(error, "the place for the stream");
    *stream = NULL;
    HST_TRY(hst_device_check(device, error));
    hst_stream *made = calloc(1, sizeof *made);
    if (!made)
        return HST_FAIL_MEMORY(error, "a stream");
    hst_timeline_start(made, device);
    made->native = native;
    made->is_adopted = kind == ADOPTED;
    made->is_urgent = kind == URGENT;
    atomic_init(&made->is_exposed, made->is_adopted);
    hst_status status = device->backend->streams->open(made, error);
    if (status == HST_OK)
        *stream = made;
    else
        free(made);
    return status;
}

hst_status hst_stream_create(hst_device *device, hst_stream **stream, hst_error *error)
{
    return open_stream(device, ORDINARY, NULL, stream, error);
}

hst_status hst_stream_create_urgent(hst_device *device, hst_stream **stream, hst_error *error)
{
    return open_stream(device, URGENT, NULL, stream, error);
}

hst_status hst_stream_adopt(hst_device *device, void *native, hst_stream **stream, hst_error *error)
{
    return open_stream(device, ADOPTED, native, stream, error);
}

void *hst_stream_native(hst_stream *stream)
{
    if (!stream)
        return NULL;
    atomic_store(&stream->is_exposed, true);
    return stream->native;
}

hst_status hst_stream_resolve(hst_device *device, hst_stream *given, hst_stream **resolved,
                              hst_error *error)
{
    HST_TRY(hst_device_check(device, error));
    *resolved = given ? given : &device->default_stream;
    if (given && given->device != device)
        return HST_FAIL(error, HST_INVALID, "the stream is of %s, but the work is on %s",
                        given->device->name, device->name);
    if (given && hst_timeline_is_orphan(given))
        return HST_FAIL(error, HST_UNSUPPORTED,
                        "a stream cannot be used after fork; create one in this process");
    return given ? hst_capture_resolve(given, resolved, error) : HST_OK;
}

hst_status hst_stream_wait(hst_stream *stream, hst_error *error)
{
    if (!stream)
        return HST_FAIL_NULL(error, "the stream");
    HST_TRY(hst_stream_resolve(stream->device, stream, &stream, error));
    if (stream->is_captured)
        return hst_capture_refuse_wait(error);
    uint64_t latest = atomic_load(&stream->issued);
    HST_TRY(stream->device->backend->streams->wait(stream, error));
    hst_timeline_advance(stream, latest);
    return HST_OK;
}

hst_status hst_stream_finish(hst_stream *given, hst_stream *resolved, hst_error *error)
{
    return given ? HST_OK : hst_stream_wait(resolved, error);
}

void hst_stream_free(hst_stream *stream)
{
    if (!stream || hst_timeline_is_orphan(stream))
        return;
    hst_timeline_close(stream);
    stream->device->backend->streams->close(stream);
    if (stream->capture)
        hst_timeline_release(stream->capture);
    hst_timeline_release(stream);
}
