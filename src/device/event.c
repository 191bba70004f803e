/* Events: a back end's mark, made when it is first recorded. */
#include "base/error.h"
#include "device/backend.h"

#include <stdlib.h>

struct hst_event {
    hst_device *device;
    void *mark;
    unsigned generation; /* of fork */
};

static hst_status check(const hst_event *event, hst_error *error)
{
    if (!event)
        return HST_FAIL_NULL(error, "the event");
    HST_TRY(hst_device_check(event->device, error));
    if (event->generation != hst_fork_generation())
        return HST_FAIL(error, HST_UNSUPPORTED,
                        "an event cannot be used after fork; create one in this process");
    return HST_OK;
}

static const hst_stream_calls *calls_of(const hst_event *event)
{
    return event->device->backend->streams;
}

hst_status hst_event_create(hst_device *device, hst_event **event, hst_error *error)
{
    if (!event)
        return HST_FAIL_NULL(error, "the place for the event");
    *event = NULL;
    HST_TRY(hst_device_check(device, error));
    *event = malloc(sizeof **event);
    if (!*event)
        return HST_FAIL_MEMORY(error, "an event");
    **event = (hst_event){.device = device, .generation = hst_fork_generation()};
    return HST_OK;
}

hst_status hst_event_record(hst_event *event, hst_stream *stream, hst_error *error)
{
    hst_stream *resolved = NULL;
    HST_TRY(check(event, error));
    HST_TRY(hst_stream_resolve(event->device, stream, &resolved, error));
    HST_TRY(calls_of(event)->mark(resolved, true, &event->mark, error));
    return hst_stream_finish(stream, resolved, error);
}

hst_status hst_stream_wait_event(hst_stream *stream, hst_event *event, hst_error *error)
{
    if (!stream)
        return hst_event_wait(event, error);
    HST_TRY(check(event, error));
    HST_TRY(hst_stream_resolve(event->device, stream, &stream, error));
    return event->mark ? calls_of(event)->follow(stream, event->mark, error) : HST_OK;
}

hst_status hst_event_query(hst_event *event, bool *done, hst_error *error)
{
    HST_TRY(check(event, error));
    if (!done)
        return HST_FAIL_NULL(error, "the place for the answer");
    *done = true;
    return event->mark ? calls_of(event)->query_mark(event->device, event->mark, done, error)
                       : HST_OK;
}

hst_status hst_event_wait(hst_event *event, hst_error *error)
{
    HST_TRY(check(event, error));
    return event->mark ? calls_of(event)->wait_mark(event->device, event->mark, error) : HST_OK;
}

hst_status hst_event_elapsed(hst_event *start, hst_event *end, double *seconds, hst_error *error)
{
    HST_TRY(check(start, error));
    HST_TRY(check(end, error));
    if (!seconds)
        return HST_FAIL_NULL(error, "the place for the time");
    if (start->device != end->device)
        return HST_FAIL(error, HST_INVALID, "one event is of %s and the other of %s",
                        start->device->name, end->device->name);
    if (!start->mark || !end->mark)
        return HST_FAIL(error, HST_INVALID, "the %s event has not been recorded",
                        start->mark ? "end" : "start");
    HST_TRY(hst_event_wait(start, error));
    HST_TRY(hst_event_wait(end, error));
    return calls_of(start)->elapsed(start->device, start->mark, end->mark, seconds, error);
}

void hst_event_free(hst_event *event)
{
    if (check(event, NULL) == HST_OK && event->mark)
        calls_of(event)->free_mark(event->device, event->mark);
    free(event);
}
