/* Recording and reporting a failed run-time check of a user's model. */
#include "simulate/own/own.h"

#include "base/error.h"
#include "stage/program.h"

hst_status hst_own_clear_fault(hst_device *device, hst_stream *stream, hst_buffer **fault,
                               hst_error *error)
{
    HST_TRY(hst_buffer_create(device, sizeof(hst_fault), stream, fault, error));
    return hst_buffer_fill(*fault, 0, sizeof(hst_fault), &(uint32_t){0}, sizeof(uint32_t), stream,
                           error);
}

hst_status hst_own_await_fault(const hst_own *own, hst_buffer *fault, hst_stream *stream,
                               hst_error *error)
{
    hst_fault found;
    HST_TRY(hst_buffer_read(fault, 0, &found, sizeof found, stream, error));
    HST_TRY(hst_stream_wait(stream, error));
    return found.step == 0 ? HST_OK : hst_stage_describe_fault(own->stage, &found, error);
}
