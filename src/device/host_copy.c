#include "device/host_copy.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "device/cpu/pool.h"

#include <stdlib.h>
#include <string.h>

enum {
    PIECE_BYTES = 2 << 20, /* a thread's share */
    TILE = 32,             /* columns of a transpose that stay in the cache together */
    FILL_BYTES = 4096,
};

typedef struct copy_job {
    hst_array to;
    hst_array from;
    int64_t piece; /* indices of the first axis */
} copy_job;

/* Inlined for each constant `size`, so that the memcpy is one move. */
static inline __attribute__((always_inline)) void copy_spaced(char *to, int64_t to_stride,
                                                              const char *from, int64_t from_stride,
                                                              int64_t count, int64_t size)
{
    for (int64_t i = 0; i < count; i++)
        memcpy(to + i * to_stride * size, from + i * from_stride * size, (size_t)size);
}

static void copy_row(char *to, int64_t to_stride, const char *from, int64_t from_stride,
                     int64_t count, int64_t size)
{
    if (to_stride == 1 && from_stride == 1)
        memcpy(to, from, (size_t)(count * size));
    else if (size == 8)
        copy_spaced(to, to_stride, from, from_stride, count, 8);
    else if (size == 4)
        copy_spaced(to, to_stride, from, from_stride, count, 4);
    else if (size == 2)
        copy_spaced(to, to_stride, from, from_stride, count, 2);
    else
        copy_spaced(to, to_stride, from, from_stride, count, 1);
}

static void copy_axes(const hst_array *to, char *target, const hst_array *from, const char *source,
                      int axis)
{
    int64_t size = (int64_t)hst_dtype_size(to->dtype);
    int last = to->rank - 1;
    int64_t columns = to->shape[last];
    if (axis == last) {
        copy_row(target, to->strides[last], source, from->strides[last], columns, size);
        return;
    }
    int64_t to_step = to->strides[axis] * size;
    int64_t from_step = from->strides[axis] * size;
    if (axis < last - 1) {
        for (int64_t i = 0; i < to->shape[axis]; i++)
            copy_axes(to, target + i * to_step, from, source + i * from_step, axis + 1);
        return;
    }
    bool transposes = llabs(from->strides[last]) > hst_max(llabs(from->strides[axis]), 1);
    int64_t tile = transposes ? TILE : columns;
    for (int64_t column = 0; column < columns; column += tile)
        for (int64_t row = 0; row < to->shape[axis]; row++)
            copy_row(target + row * to_step + column * to->strides[last] * size, to->strides[last],
                     source + row * from_step + column * from->strides[last] * size,
                     from->strides[last], hst_min(tile, columns - column), size);
}

static void copy_piece(void *context, int64_t index, int worker)
{
    (void)worker;
    const copy_job *job = context;
    int64_t first = index * job->piece;
    int64_t count = hst_min(job->piece, job->to.shape[0] - first);
    hst_array to = hst_array_slice(&job->to, first, count);
    hst_array from = hst_array_slice(&job->from, first, count);
    copy_axes(&to, (char *)to.data + to.offset, &from, (const char *)from.data + from.offset, 0);
}

void hst_host_copy(const hst_array *to, const hst_array *from)
{
    int64_t index_bytes = hst_array_count(to) / to->shape[0] * (int64_t)hst_dtype_size(to->dtype);
    copy_job job = {*to, *from, hst_divide_up(PIECE_BYTES, index_bytes)};
    /* A piece of a transpose must use the whole of each cache line that it reads. */
    if (to->rank > 1 && llabs(from->strides[0]) == 1)
        job.piece = hst_max(job.piece, TILE);
    int64_t pieces = hst_divide_up(to->shape[0], job.piece);
    hst_parallel_for(pieces, pieces > 1 ? hst_pool_threads() : 1, copy_piece, &job);
}

static hst_status run_copy(void *context, hst_error *error)
{
    (void)error;
    const copy_job *job = context;
    hst_host_copy(&job->to, &job->from);
    return HST_OK;
}

static void fill_piece(void *context, int64_t index, int worker)
{
    (void)worker;
    const hst_fill *fill = context;
    char *start = (char *)fill->data + fill->offset + index * PIECE_BYTES;
    int64_t bytes = hst_min(PIECE_BYTES, fill->bytes - index * PIECE_BYTES);
    memcpy(start, fill->pattern, fill->pattern_size);
    for (int64_t done = (int64_t)fill->pattern_size, step; done < bytes; done += step) {
        step = hst_min(hst_min(done, FILL_BYTES), bytes - done);
        memcpy(start + done, start, (size_t)step);
    }
}

static hst_status run_fill(void *context, hst_error *error)
{
    (void)error;
    int64_t pieces = hst_divide_up(((const hst_fill *)context)->bytes, PIECE_BYTES);
    hst_parallel_for(pieces, pieces > 1 ? hst_pool_threads() : 1, fill_piece, context);
    return HST_OK;
}

static hst_status queue(hst_stream *stream, hst_status (*task)(void *context, hst_error *error),
                        void *context, size_t size, hst_error *error)
{
    if (!hst_device_is_host(stream->device)) {
        HST_TRY(hst_stream_wait(stream, error));
        return task(context, error);
    }
    void *kept = malloc(size);
    if (!kept)
        return HST_FAIL_MEMORY(error, "a task");
    return hst_stream_run(stream, task, free, memcpy(kept, context, size), error);
}

hst_status hst_host_queue_copy(const hst_array *to, const hst_array *from, hst_stream *stream,
                               hst_error *error)
{
    copy_job job = {.to = *to, .from = *from};
    return queue(stream, run_copy, &job, sizeof job, error);
}

hst_status hst_host_queue_fill(const hst_fill *fill, hst_stream *stream, hst_error *error)
{
    hst_fill job = *fill;
    return queue(stream, run_fill, &job, sizeof job, error);
}
