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

/* Creates a stream. On the CPU it has a thread of its own.
 * stream: gets it, for the caller to free.
 * Returns HST_OUT_OF_MEMORY also if a thread cannot be started. */
HST_API hst_status hst_stream_create(hst_device *device, hst_stream **stream, hst_error *error);

/* Wraps a stream of the caller's, so that the library's work is ordered with the caller's own.
 * native: a CUstream or cudaStream_t (NULL is the legacy stream), or an in-order
 *   cl_command_queue, of the context that hst_device_native gives. It stays the caller's, and
 *   must outlive the wrapper.
 * stream: gets the wrapper, for the caller to free.
 * Returns HST_UNSUPPORTED on the CPU, and HST_INVALID for a queue of another context or order. */
HST_API hst_status hst_stream_adopt(hst_device *device, void *native, hst_stream **stream,
                                    hst_error *error);

/* Gives the CUstream or cl_command_queue, whose owner does not change; NULL on the CPU. */
HST_API void *hst_stream_native(hst_stream *stream);

/* Blocks until the queued work is done.
 * Returns the failure of that work, if it had one. */
HST_API hst_status hst_stream_wait(hst_stream *stream, hst_error *error);

/* Frees a stream, which may be NULL. Queued work still completes; on the CPU this call waits for
 * it. */
HST_API void hst_stream_free(hst_stream *stream);

/* Creates an event, which counts as done until it is recorded.
 * event: gets it, for the caller to free. */
HST_API hst_status hst_event_create(hst_device *device, hst_event **event, hst_error *error);

/* Marks the present end of a stream, in place of any earlier mark.
 * stream: of the event's device. */
HST_API hst_status hst_event_record(hst_event *event, hst_stream *stream, hst_error *error);

/* Makes later work on a stream wait for the event's present mark.
 * stream: of the event's device. With NULL the caller waits, as in hst_event_wait. */
HST_API hst_status hst_stream_wait_event(hst_stream *stream, hst_event *event, hst_error *error);

/* Asks whether the work before the mark is done, without blocking.
 * done: gets the answer. */
HST_API hst_status hst_event_query(hst_event *event, bool *done, hst_error *error);

/* Blocks until the work before the mark is done.
 * Returns the failure of that work, if it had one. */
HST_API hst_status hst_event_wait(hst_event *event, hst_error *error);

/* Waits for two events of one device, and measures the time between them on its clock.
 * seconds: gets the time from `start` to `end`.
 * Returns HST_INVALID if either has not been recorded. */
HST_API hst_status hst_event_elapsed(hst_event *start, hst_event *end, double *seconds,
                                     hst_error *error);

/* Frees an event, which may be NULL. Streams that wait for it still do. */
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
