/* Knowing how far a stream has got, with few calls to the driver.
 *
 * A ticket stands for all the work queued on a stream when it was issued, and costs one atomic
 * addition. The stream's one fence is recorded only when someone asks whether a ticket has passed.
 * A stream's object outlives hst_stream_free for as long as a buffer refers to it. */
#ifndef HST_DEVICE_TIMELINE_H
#define HST_DEVICE_TIMELINE_H

#include "device/backend.h"

/* Sets up a zeroed stream, with one reference. */
void hst_timeline_start(hst_stream *stream, hst_device *device);

/* Records a last fence, after which the native stream is no longer touched. */
void hst_timeline_close(hst_stream *stream);

void hst_timeline_retain(hst_stream *stream);
void hst_timeline_release(hst_stream *stream);

/* Whether the stream was made before a fork, and so has no thread or driver in this process. */
bool hst_timeline_is_orphan(const hst_stream *stream);

static inline uint64_t hst_timeline_issue(hst_stream *stream)
{
    return atomic_fetch_add(&stream->issued, 1) + 1;
}

/* What is already known, without asking the driver. */
static inline bool hst_timeline_has_passed(hst_stream *stream, uint64_t ticket)
{
    return atomic_load(&stream->passed) >= ticket;
}

void hst_timeline_advance(hst_stream *stream, uint64_t ticket);

/* Asks the driver, without blocking. If the answer is no, a later one will be yes even if the
 * stream is never idle. */
bool hst_timeline_poll(hst_stream *stream, uint64_t ticket);

/* Whether the stream has been freed and all its work is done. It does not block. */
bool hst_timeline_has_ended(hst_stream *stream);

/* False for a graph's work, and for a stream while it is being captured. */
bool hst_timeline_can_wait(hst_stream *stream);

/* Blocks until the ticket has passed. */
hst_status hst_timeline_wait(hst_stream *stream, uint64_t ticket, hst_error *error);

/* Makes later work on `follower` wait for a ticket of `stream`. */
hst_status hst_timeline_follow(hst_stream *follower, hst_stream *stream, uint64_t ticket,
                               hst_error *error);

/* The same for two streams of one GPU, without first asking the driver whether it is needed. */
hst_status hst_timeline_queue_wait(hst_stream *follower, hst_stream *stream, uint64_t ticket,
                                   hst_error *error);

/* Makes later work on a GPU's `stream` wait for all that is queued on `side`, or else waits for it
 * here. It is called after a failure too, and gives `status` if that is one. */
hst_status hst_timeline_join(hst_stream *stream, hst_stream *side, hst_status status,
                             hst_error *error);

#endif
