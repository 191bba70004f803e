#include "device/timeline.h"

#include "base/error.h"
#include "device/capture.h"

#include <stdlib.h>

static const hst_stream_calls *calls_of(const hst_stream *stream)
{
    return stream->device->backend->streams;
}

/* The CPU's default stream is the calling thread, so its work is always done. */
static bool is_inline(const hst_stream *stream)
{
    return hst_device_is_host(stream->device) && stream == &stream->device->default_stream;
}

void hst_timeline_start(hst_stream *stream, hst_device *device)
{
    stream->device = device;
    stream->generation = hst_fork_generation();
    hst_mutex_init(&stream->lock);
    atomic_init(&stream->references, 1);
    atomic_init(&stream->passed, is_inline(stream) ? UINT64_MAX : 0);
}

bool hst_timeline_is_orphan(const hst_stream *stream)
{
    return stream->generation != hst_fork_generation() && !is_inline(stream);
}

void hst_timeline_retain(hst_stream *stream)
{
    atomic_fetch_add(&stream->references, 1);
}

void hst_timeline_release(hst_stream *stream)
{
    if (atomic_fetch_sub(&stream->references, 1) > 1)
        return;
    if (stream->fence && !hst_timeline_is_orphan(stream))
        calls_of(stream)->free_mark(stream->device, stream->fence);
    free(stream);
}

void hst_timeline_advance(hst_stream *stream, uint64_t ticket)
{
    uint64_t passed = atomic_load(&stream->passed);
    while (passed < ticket && !atomic_compare_exchange_weak(&stream->passed, &passed, ticket))
        continue;
}

/* These four are called with the stream's lock held. */
static bool is_off_limits(hst_stream *stream)
{
    return stream->is_captured || (!stream->is_closed && hst_capture_is_open(stream));
}

static hst_status move_fence(hst_stream *stream, uint64_t ticket, hst_error *error)
{
    HST_TRY(calls_of(stream)->mark(stream, false, &stream->fence, error));
    stream->fence_ticket = ticket;
    return HST_OK;
}

/* Whether a fence is still on its way. */
static bool check_fence(hst_stream *stream)
{
    if (hst_timeline_has_passed(stream, stream->fence_ticket))
        return false;
    bool done = false;
    calls_of(stream)->query_mark(stream->device, stream->fence, &done, NULL);
    if (done)
        hst_timeline_advance(stream, stream->fence_ticket);
    return !done;
}

static void refresh(hst_stream *stream, uint64_t ticket)
{
    bool has_fence = check_fence(stream);
    if (stream->is_closed || hst_timeline_has_passed(stream, ticket) || is_off_limits(stream))
        return;
    uint64_t latest = atomic_load(&stream->issued);
    if (calls_of(stream)->is_idle(stream))
        hst_timeline_advance(stream, latest);
    else if (!has_fence)
        move_fence(stream, latest, NULL);
}

bool hst_timeline_poll(hst_stream *stream, uint64_t ticket)
{
    if (hst_timeline_has_passed(stream, ticket) || hst_timeline_is_orphan(stream))
        return true;
    hst_lock(&stream->lock);
    refresh(stream, ticket);
    hst_unlock(&stream->lock);
    return hst_timeline_has_passed(stream, ticket);
}

bool hst_timeline_has_ended(hst_stream *stream)
{
    if (hst_timeline_has_passed(stream, UINT64_MAX) || hst_timeline_is_orphan(stream))
        return true;
    hst_lock(&stream->lock);
    if (stream->is_closed)
        check_fence(stream);
    hst_unlock(&stream->lock);
    return hst_timeline_has_passed(stream, UINT64_MAX);
}

void hst_timeline_close(hst_stream *stream)
{
    hst_lock(&stream->lock);
    if (is_off_limits(stream)) {
        /* No last fence can be recorded, so the blocks whose work may be unfinished stay held. */
        stream->is_captured = true;
        hst_unlock(&stream->lock);
        return;
    }
    bool is_needed = atomic_load(&stream->references) > 1 && !calls_of(stream)->is_idle(stream);
    bool has_failed = is_needed && move_fence(stream, UINT64_MAX, NULL) != HST_OK;
    if (!is_needed)
        hst_timeline_advance(stream, UINT64_MAX);
    stream->is_closed = !has_failed;
    hst_unlock(&stream->lock);
    if (!has_failed)
        return;
    calls_of(stream)->wait(stream, NULL);
    hst_lock(&stream->lock);
    hst_timeline_advance(stream, UINT64_MAX);
    stream->is_closed = true;
    hst_unlock(&stream->lock);
}

bool hst_timeline_can_wait(hst_stream *stream)
{
    hst_lock(&stream->lock);
    bool can_wait = !is_off_limits(stream);
    hst_unlock(&stream->lock);
    return can_wait;
}

hst_status hst_timeline_wait(hst_stream *stream, uint64_t ticket, hst_error *error)
{
    if (hst_timeline_poll(stream, ticket))
        return HST_OK;
    if (!hst_timeline_can_wait(stream))
        return hst_capture_refuse_wait(error);
    /* The lock cannot be held while waiting, so this takes a mark of its own, or the last fence,
     * which never moves. */
    const hst_stream_calls *calls = calls_of(stream);
    void *own = NULL;
    hst_lock(&stream->lock);
    bool has_passed = hst_timeline_has_passed(stream, ticket);
    hst_status status =
        has_passed || stream->is_closed ? HST_OK : calls->mark(stream, false, &own, error);
    void *mark = own ? own : stream->fence;
    hst_unlock(&stream->lock);
    if (status == HST_OK && !has_passed) {
        /* A fault in the work is for the stream's own wait to report. */
        status = calls->wait_mark(stream->device, mark, error);
        calls->query_mark(stream->device, mark, &has_passed, NULL);
    }
    if (own)
        calls->free_mark(stream->device, own);
    if (!has_passed)
        return status;
    hst_timeline_advance(stream, ticket);
    return HST_OK;
}

hst_status hst_timeline_queue_wait(hst_stream *follower, hst_stream *stream, uint64_t ticket,
                                   hst_error *error)
{
    hst_status status = HST_OK;
    hst_lock(&stream->lock);
    if (!hst_timeline_has_passed(stream, ticket)) {
        if (stream->fence_ticket < ticket)
            status = move_fence(stream, atomic_load(&stream->issued), error);
        if (status == HST_OK)
            status = calls_of(stream)->follow(follower, stream->fence, error);
    }
    hst_unlock(&stream->lock);
    return status;
}

hst_status hst_timeline_follow(hst_stream *follower, hst_stream *stream, uint64_t ticket,
                               hst_error *error)
{
    if (hst_timeline_poll(stream, ticket))
        return HST_OK;
    /* It is for the caller to launch a graph after the work that came before its capture. */
    if (follower->is_captured && follower->native == stream->native)
        return HST_OK;
    /* A graph cannot wait for a fence outside it, nor a stream for a fence inside one. */
    if (follower->device != stream->device || is_inline(follower) || follower->is_captured ||
        !hst_timeline_can_wait(stream))
        return hst_timeline_wait(stream, ticket, error);
    return hst_timeline_queue_wait(follower, stream, ticket, error);
}

hst_status hst_timeline_join(hst_stream *stream, hst_stream *side, hst_status status,
                             hst_error *error)
{
    hst_status joined = hst_timeline_queue_wait(stream, side, hst_timeline_issue(side),
                                                status == HST_OK ? error : NULL);
    if (joined != HST_OK)
        hst_stream_wait(side, NULL);
    return status == HST_OK ? joined : status;
}
