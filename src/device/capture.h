/* Streams whose work is being captured into a CUDA graph.
 *
 * A graph reads and writes the addresses that it was captured with, whenever it is launched. So
 * each capture gets a stream object of its own, whose tickets pass only once the graph is gone. The
 * allocator then reuses a freed block within the capture, and gives it to no one else. */
#ifndef HST_DEVICE_CAPTURE_H
#define HST_DEVICE_CAPTURE_H

#include "device/backend.h"

/* Whether the native stream is being captured now. To query it, wait for it or record a fence on it
 * would then ruin the capture. */
bool hst_capture_is_open(hst_stream *stream);

/* The object of the stream's capture if one is open, and else the stream. */
hst_status hst_capture_resolve(hst_stream *stream, hst_stream **resolved, hst_error *error);

/* The failure of a wait for captured work. */
hst_status hst_capture_refuse_wait(hst_error *error);

#endif
