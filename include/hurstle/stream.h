/* Streams, which run queued work in order, and events, which mark a point in a stream.
 *
 * Wherever a call takes a stream, NULL is the device's default stream (CUDA's legacy stream; on the
 * CPU, the calling thread) and the call returns when the work is done. Streams are not ordered with
 * each other or with the default stream, except by events.
 *
 * Every call is thread-safe, but an event must not be recorded while another thread uses it. */
#ifndef HURSTLE_STREAM_H
#define HURSTLE_STREAM_H

#include <hurstle/device.h>

HST_BEGIN_DECLS

typedef struct hst_event hst_event;

/* The caller frees the stream. On the CPU it has a thread of its own. */
HST_API hst_status hst_stream_create(hst_device *device, hst_stream **stream, hst_error *error);

/* Wraps the caller's CUstream or cudaStream_t (NULL is the legacy stream), or in-order
 * cl_command_queue, of the context that hst_device_native gives. It stays the caller's, and must
 * outlive the wrapper. */
HST_API hst_status hst_stream_adopt(hst_device *device, void *native, hst_stream **stream,
                                    hst_error *error);

/* The CUstream or cl_command_queue, still owned as before; NULL on the CPU. */
HST_API void *hst_stream_native(hst_stream *stream);

/* Blocks until the queued work is done, and reports a fault in it. */
HST_API hst_status hst_stream_wait(hst_stream *stream, hst_error *error);

/* Accepts NULL. Queued work still completes; on the CPU this call waits for it. */
HST_API void hst_stream_free(hst_stream *stream);

/* The caller frees the event. Until it is recorded it counts as done. */
HST_API hst_status hst_event_create(hst_device *device, hst_event **event, hst_error *error);

/* Marks the present end of `stream`, in place of any earlier mark. */
HST_API hst_status hst_event_record(hst_event *event, hst_stream *stream, hst_error *error);

/* Makes later work on `stream` wait for the event's present mark. */
HST_API hst_status hst_stream_wait_event(hst_stream *stream, hst_event *event, hst_error *error);

/* Whether the work before the mark is done, without blocking. */
HST_API hst_status hst_event_query(hst_event *event, bool *done, hst_error *error);

/* Blocks until the work before the mark is done, and reports a fault in it. */
HST_API hst_status hst_event_wait(hst_event *event, hst_error *error);

/* Waits for both events, and gives the time from one to the other on the device's clock. */
HST_API hst_status hst_event_elapsed(hst_event *start, hst_event *end, double *seconds,
                                     hst_error *error);

/* Accepts NULL. Streams that wait for the event still do. */
HST_API void hst_event_free(hst_event *event);

/* For HST_SCOPED. */
static inline void hst_stream_cleanup(hst_stream **stream)
{
    hst_stream_free(*stream);
}

static inline void hst_event_cleanup(hst_event **event)
{
    hst_event_free(*event);
}

HST_END_DECLS

#endif
