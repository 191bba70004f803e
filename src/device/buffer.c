/* Reading, writing, copying and filling ranges of buffers. */
#include "base/error.h"
#include "device/allocator.h"
#include "device/host_copy.h"

#include <string.h>

int64_t hst_buffer_size(const hst_buffer *buffer)
{
    return buffer ? buffer->size : 0;
}

hst_device *hst_buffer_device(const hst_buffer *buffer)
{
    return buffer ? buffer->device : NULL;
}

void *hst_buffer_data(const hst_buffer *buffer)
{
    return buffer ? buffer->block.data : NULL;
}

hst_array hst_buffer_matrix(hst_buffer *buffer, hst_dtype dtype, int64_t rows, int64_t columns)
{
    hst_device *device = buffer && buffer->kind == HST_MEMORY_DEVICE ? buffer->device : NULL;
    hst_array array = hst_array_matrix(hst_buffer_data(buffer), device, dtype, rows, columns);
    array.buffer = buffer;
    return array;
}

/* Checks a range, and that the stream is of the buffer's device. */
static hst_status view_range(hst_buffer *buffer, int64_t offset, int64_t bytes, hst_stream *stream,
                             hst_array *view, hst_error *error)
{
    if (!buffer)
        return HST_FAIL_NULL(error, "the buffer");
    if (offset < 0 || bytes < 0 || offset > buffer->size || bytes > buffer->size - offset)
        return HST_FAIL(error, HST_INVALID,
                        "%lld bytes at offset %lld are outside a buffer of %lld", (long long)bytes,
                        (long long)offset, (long long)buffer->size);
    *view = hst_buffer_matrix(buffer, HST_U8, 1, bytes);
    view->offset = offset;
    return hst_stream_resolve(buffer->device, stream, &stream, error);
}

hst_status hst_buffer_write(hst_buffer *buffer, int64_t offset, const void *host, int64_t bytes,
                            hst_stream *stream, hst_error *error)
{
    hst_array to;
    HST_TRY(view_range(buffer, offset, bytes, stream, &to, error));
    hst_array from = hst_array_matrix((void *)host, NULL, HST_U8, 1, bytes);
    return hst_array_copy(&to, &from, stream, error);
}

hst_status hst_buffer_read(hst_buffer *buffer, int64_t offset, void *host, int64_t bytes,
                           hst_stream *stream, hst_error *error)
{
    hst_array from;
    HST_TRY(view_range(buffer, offset, bytes, stream, &from, error));
    hst_array to = hst_array_matrix(host, NULL, HST_U8, 1, bytes);
    return hst_array_copy(&to, &from, stream, error);
}

hst_status hst_buffer_copy(hst_buffer *to, int64_t to_offset, hst_buffer *from, int64_t from_offset,
                           int64_t bytes, hst_stream *stream, hst_error *error)
{
    if (to && from && to->device != from->device)
        return HST_FAIL(error, HST_INVALID,
                        "one buffer is of %s and the other of %s; hst_array_copy crosses devices",
                        to->device->name, from->device->name);
    hst_array target;
    hst_array source;
    HST_TRY(view_range(to, to_offset, bytes, stream, &target, error));
    HST_TRY(view_range(from, from_offset, bytes, stream, &source, error));
    return hst_array_copy(&target, &source, stream, error);
}

hst_status hst_buffer_fill(hst_buffer *buffer, int64_t offset, int64_t bytes, const void *pattern,
                           size_t pattern_size, hst_stream *stream, hst_error *error)
{
    hst_array view;
    HST_TRY(view_range(buffer, offset, bytes, stream, &view, error));
    if (!pattern)
        return HST_FAIL_NULL(error, "the pattern");
    if (pattern_size != 1 && pattern_size != 2 && pattern_size != 4 && pattern_size != 8)
        return HST_FAIL(error, HST_INVALID, "a pattern has 1, 2, 4 or 8 bytes, not %zu",
                        pattern_size);
    if ((uint64_t)(offset | bytes) % pattern_size)
        return HST_FAIL(error, HST_INVALID,
                        "a pattern of %zu bytes does not divide %lld bytes at offset %lld",
                        pattern_size, (long long)bytes, (long long)offset);
    if (bytes == 0)
        return HST_OK;
    hst_fill fill = {view.data, offset, bytes, pattern_size, {0}};
    memcpy(fill.pattern, pattern, pattern_size);
    hst_stream *resolved = NULL;
    HST_TRY(hst_stream_resolve(buffer->device, stream, &resolved, error));
    HST_TRY(hst_buffer_use(buffer, resolved, error));
    HST_TRY(hst_buffer_on_host(buffer)
                ? hst_host_queue_fill(&fill, resolved, error)
                : buffer->device->backend->memory->fill(resolved, &fill, error));
    return hst_stream_finish(stream, resolved, error);
}
