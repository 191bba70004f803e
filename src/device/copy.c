/* Copying between views. The axes are first sorted and merged, so that most copies come down to one
 * call of the driver. The rest go through a kernel, or through packed pieces in scratch memory. */
#include "base/error.h"
#include "base/size.h"
#include "device/array.h"
#include "device/builtin.h"
#include "device/cpu/pool.h"
#include "device/host_copy.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_ROW_BYTES = 256,    /* a copy engine is slow on narrower rows */
    MIN_CALL_BYTES = 65536, /* what repays a call to the driver */
    STAGING_BYTES = 32 << 20,
    COPY_THREADS = 256,
    BLOCKS_PER_MULTIPROCESSOR = 32,
};

extern const char hst_source_strided_copy[];

/* As strided_copy.cl has it. */
typedef struct layout {
    int64_t count;
    int64_t to_offset;
    int64_t from_offset;
    int64_t shape[HST_MAX_RANK];
    int64_t to_strides[HST_MAX_RANK];
    int64_t from_strides[HST_MAX_RANK];
} layout;

static hst_status copy_views(const hst_array *to, const hst_array *from, hst_stream *stream,
                             hst_error *error);

static int64_t size_of(const hst_array *array)
{
    return (int64_t)hst_dtype_size(array->dtype);
}

static void set_axis(hst_array *array, int axis, int64_t length, int64_t stride)
{
    array->shape[axis] = length;
    array->strides[axis] = stride;
}

static void flip_axis(hst_array *array, int axis)
{
    array->offset += array->strides[axis] * (array->shape[axis] - 1) * size_of(array);
    array->strides[axis] = -array->strides[axis];
}

/* Drops axes of length 1, makes the target's strides positive and falling, and merges each axis
 * that carries on from the next in both views. At least one axis is left. */
static void simplify(hst_array *to, hst_array *from)
{
    int rank = 0;
    for (int axis = 0; axis < to->rank; axis++) {
        int64_t length = to->shape[axis];
        if (length == 1)
            continue;
        if (to->strides[axis] < 0) {
            flip_axis(to, axis);
            flip_axis(from, axis);
        }
        int64_t to_stride = to->strides[axis];
        int64_t from_stride = from->strides[axis];
        int place = rank++;
        for (; place > 0 && to->strides[place - 1] < to_stride; place--) {
            set_axis(to, place, to->shape[place - 1], to->strides[place - 1]);
            set_axis(from, place, from->shape[place - 1], from->strides[place - 1]);
        }
        set_axis(to, place, length, to_stride);
        set_axis(from, place, length, from_stride);
    }
    int last = 0;
    for (int axis = 1; axis < rank; axis++) {
        int64_t length = to->shape[axis];
        if (to->strides[last] == to->strides[axis] * length &&
            from->strides[last] == from->strides[axis] * length)
            length *= to->shape[last];
        else
            last++;
        set_axis(to, last, length, to->strides[axis]);
        set_axis(from, last, length, from->strides[axis]);
    }
    if (rank == 0) {
        set_axis(to, 0, 1, 1);
        set_axis(from, 0, 1, 1);
    }
    to->rank = from->rank = last + 1;
}

static bool has_pitch(const hst_array *array)
{
    return array->strides[0] >= array->shape[1] && array->strides[0] * size_of(array) <= INT32_MAX;
}

/* Between two places on the GPU, drivers only promise pitches of their own choosing. */
static bool is_one_transfer(const hst_array *to, const hst_array *from)
{
    int last = to->rank - 1;
    if (last > 1 || to->strides[last] != 1 || from->strides[last] != 1)
        return false;
    return last == 0 || (hst_array_on_host(to) != hst_array_on_host(from) && has_pitch(to) &&
                         has_pitch(from) && to->shape[1] * size_of(to) >= MIN_ROW_BYTES);
}

static hst_place place_of(const hst_array *array)
{
    return (hst_place){array->data, array->offset, array->strides[0] * size_of(array),
                       hst_array_on_host(array)};
}

static hst_status copy_by_driver(const hst_array *to, const hst_array *from, hst_stream *stream,
                                 hst_error *error)
{
    hst_transfer transfer = {.to = place_of(to),
                             .from = place_of(from),
                             .width = to->shape[to->rank - 1] * size_of(to),
                             .rows = to->rank == 2 ? to->shape[0] : 1};
    return stream->device->backend->memory->transfer(stream, &transfer, error);
}

static hst_status copy_by_kernel(const hst_array *to, const hst_array *from, hst_stream *stream,
                                 hst_error *error)
{
    static const char *const elements[] = {[1] = "char", [2] = "short", [4] = "int", [8] = "long"};
    char defines[64];
    hst_format(defines, sizeof defines, "-DELEMENT=%s -DRANK=%d", elements[size_of(to)], to->rank);
    hst_kernel *kernel = NULL;
    HST_TRY(hst_builtin_kernel(to->device, hst_source_strided_copy, defines, "strided_copy",
                               &kernel, error));
    layout view = {
        .count = hst_array_count(to), .to_offset = to->offset, .from_offset = from->offset};
    memcpy(view.shape, to->shape, sizeof view.shape);
    memcpy(view.to_strides, to->strides, sizeof view.to_strides);
    memcpy(view.from_strides, from->strides, sizeof view.from_strides);
    const hst_device_limits *limits = &to->device->limits;
    int64_t threads = hst_min(COPY_THREADS, limits->max_threads);
    int64_t blocks = hst_min(hst_divide_up(view.count, threads),
                             (int64_t)limits->multiprocessors * BLOCKS_PER_MULTIPROCESSOR);
    const hst_argument arguments[] = {{.value = &to->data, .size = sizeof to->data},
                                      {.value = &from->data, .size = sizeof from->data},
                                      {.value = &view, .size = sizeof view}};
    return hst_kernel_launch(kernel, &(hst_launch){.grid = {blocks}, .block = {threads}}, arguments,
                             3, stream, error);
}

/* Copies `step` indices of the first axis at a time. */
static hst_status copy_in_slices(const hst_array *to, const hst_array *from, int64_t step,
                                 hst_stream *stream, hst_error *error)
{
    for (int64_t first = 0; first < to->shape[0]; first += step) {
        int64_t count = hst_min(step, to->shape[0] - first);
        hst_array to_slice = hst_array_slice(to, first, count);
        hst_array from_slice = hst_array_slice(from, first, count);
        HST_TRY(copy_views(&to_slice, &from_slice, stream, error));
    }
    return HST_OK;
}

/* A view of `buffer` with the shape of `like`, and no gaps. */
static hst_array packed_view(hst_buffer *buffer, const hst_array *like)
{
    hst_array view = hst_buffer_matrix(buffer, like->dtype, 0, 0);
    view.rank = like->rank;
    int64_t stride = 1;
    for (int axis = like->rank - 1; axis >= 0; axis--) {
        set_axis(&view, axis, like->shape[axis], stride);
        stride *= like->shape[axis];
    }
    return view;
}

static bool is_packed(const hst_array *array)
{
    int64_t stride = 1;
    for (int axis = array->rank - 1; axis >= 0; axis--) {
        if (array->strides[axis] != stride)
            return false;
        stride *= array->shape[axis];
    }
    return true;
}

/* One leg of a staged copy. A leg on another GPU is done before the next starts. */
static hst_status copy_leg(const hst_array *to, const hst_array *from, hst_stream *stream,
                           hst_error *error)
{
    const hst_array *far = hst_array_on_host(to) ? from : to;
    if (hst_array_on_host(far) || far->device == stream->device)
        return copy_views(to, from, stream, error);
    hst_stream *other = &far->device->default_stream;
    HST_TRY(hst_stream_wait(stream, error));
    HST_TRY(copy_views(to, from, other, error));
    return hst_stream_wait(other, error);
}

/* Goes by way of a packed copy: on the GPU if its view has gaps, since it gathers faster, and else
 * in pinned memory. Each leg is then a simpler copy. */
static hst_status copy_by_staging(const hst_array *to, const hst_array *from, hst_stream *stream,
                                  hst_error *error)
{
    int64_t bytes = hst_array_count(to) * size_of(to);
    if (bytes > STAGING_BYTES)
        return copy_in_slices(to, from, hst_max(STAGING_BYTES / (bytes / to->shape[0]), 1), stream,
                              error);
    bool has_host = hst_array_on_host(to) || hst_array_on_host(from);
    const hst_array *far = hst_array_on_host(to) ? from : to;
    const hst_array *near = hst_array_on_host(to) ? to : from;
    hst_buffer *staging = NULL;
    hst_array to_ordered = *to;
    hst_array from_ordered = *from;
    if (has_host) {
        /* The staging buffer takes the host's order, in which the host's view may be packed
         * already. */
        if (near == from)
            simplify(&from_ordered, &to_ordered);
        far = near == from ? &to_ordered : &from_ordered;
    }
    if (has_host && !is_packed(far))
        HST_TRY(hst_buffer_create(stream->device, bytes, stream, &staging, error));
    else
        HST_TRY(hst_buffer_create_pinned(stream->device, bytes, &staging, error));
    hst_array packed = packed_view(staging, &to_ordered);
    hst_status status = copy_leg(&packed, &from_ordered, stream, error);
    if (status == HST_OK)
        status = copy_leg(&to_ordered, &packed, stream, error);
    hst_buffer_free(staging);
    return status;
}

/* CUDA's driver stages pageable memory on one thread, at a fraction of the bus's rate. */
static bool repays_relay(const hst_array *to, const hst_array *from, const hst_stream *stream)
{
    const hst_array *near = hst_array_on_host(to) ? to : from;
    hst_device *device = stream->device;
    int64_t bytes = hst_array_count(to) * size_of(to);
    return device->limits.kind == HST_DEVICE_CUDA && to->rank == 1 && bytes >= HST_RELAY_BYTES &&
           hst_array_on_host(near) && !stream->is_captured &&
           hst_pool_threads() >= HST_MIN_RELAY_THREADS &&
           device->backend->memory->check(device, near->data, near->offset, near->offset + bytes,
                                          "", NULL) != HST_OK;
}

/* The pool's threads fill or empty one pinned buffer while the bus has the other. */
static hst_status relay(const hst_array *to, const hst_array *from, hst_buffer *const pinned[2],
                        hst_stream *stream, hst_error *error)
{
    bool is_upload = hst_array_on_host(from);
    int64_t step = HST_RELAY_BYTES / size_of(to);
    int64_t pieces = hst_divide_up(to->shape[0], step);
    HST_TRY(hst_stream_wait(stream, error));
    for (int64_t turn = 0; turn <= pieces; turn++) {
        /* The piece of this turn leaves its source, and the one before reaches its target. */
        for (int on_host = 0; on_host < 2; on_host++) {
            bool is_leaving = on_host == is_upload;
            int64_t piece = is_leaving ? turn : turn - 1;
            if (piece < 0 || piece == pieces)
                continue;
            int64_t count = hst_min(step, to->shape[0] - piece * step);
            hst_array end = hst_array_slice(is_leaving ? from : to, piece * step, count);
            hst_array staged = packed_view(pinned[piece % 2], &end);
            const hst_array *target = is_leaving ? &staged : &end;
            const hst_array *source = is_leaving ? &end : &staged;
            if (on_host) {
                hst_host_copy(target, source);
            } else {
                HST_TRY(hst_array_use(&staged, stream, error));
                HST_TRY(copy_by_driver(target, source, stream, error));
            }
        }
        HST_TRY(hst_stream_wait(stream, error));
    }
    return HST_OK;
}

static hst_status copy_by_relay(const hst_array *to, const hst_array *from, hst_stream *stream,
                                hst_error *error)
{
    HST_SCOPED(buffer) even = NULL;
    HST_SCOPED(buffer) odd = NULL;
    if (hst_buffer_create_pinned(stream->device, HST_RELAY_BYTES, &even, NULL) != HST_OK ||
        hst_buffer_create_pinned(stream->device, HST_RELAY_BYTES, &odd, NULL) != HST_OK)
        return copy_by_driver(to, from, stream, error);
    return relay(to, from, (hst_buffer *const[]){even, odd}, stream, error);
}

/* Whether the innermost rows are long enough to give each a call of its own. */
static bool has_long_rows(const hst_array *to, const hst_array *from)
{
    int last = to->rank - 1;
    return to->strides[last] == 1 && from->strides[last] == 1 &&
           to->shape[last] * size_of(to) >= MIN_CALL_BYTES;
}

static hst_status copy_views(const hst_array *to, const hst_array *from, hst_stream *stream,
                             hst_error *error)
{
    HST_TRY(hst_array_use(to, stream, error));
    HST_TRY(hst_array_use(from, stream, error));
    hst_array target = *to;
    hst_array source = *from;
    simplify(&target, &source);
    int on_host = hst_array_on_host(to) + hst_array_on_host(from);
    if (on_host == 2)
        return hst_host_queue_copy(&target, &source, stream, error);
    if (on_host == 0 && to->device != from->device)
        return copy_by_staging(&target, &source, stream, error);
    if (is_one_transfer(&target, &source))
        return repays_relay(&target, &source, stream)
                   ? copy_by_relay(&target, &source, stream, error)
                   : copy_by_driver(&target, &source, stream, error);
    if (on_host == 0)
        return copy_by_kernel(&target, &source, stream, error);
    if (has_long_rows(&target, &source))
        return copy_in_slices(&target, &source, 1, stream, error);
    return copy_by_staging(&target, &source, stream, error);
}

static hst_status check_pair(const hst_array *to, const hst_array *from, hst_error *error)
{
    HST_TRY(hst_array_check_any(to, "the copy's target", error));
    HST_TRY(hst_array_check_any(from, "the copy's source", error));
    if (to->dtype != from->dtype)
        return HST_FAIL(error, HST_INVALID, "cannot copy %s to %s", hst_dtype_name(from->dtype),
                        hst_dtype_name(to->dtype));
    if (to->rank != from->rank)
        return HST_FAIL(error, HST_INVALID, "cannot copy rank %d to rank %d", from->rank, to->rank);
    for (int axis = 0; axis < to->rank; axis++)
        if (to->shape[axis] != from->shape[axis])
            return HST_FAIL(error, HST_INVALID, "cannot copy length %lld to length %lld on axis %d",
                            (long long)from->shape[axis], (long long)to->shape[axis], axis);
    if (hst_array_overlaps_itself(to))
        return HST_FAIL(error, HST_INVALID,
                        "the strides of the copy's target overlap its elements");
    if (hst_arrays_overlap(to, from))
        return HST_FAIL(error, HST_INVALID, "the copy's target and source overlap");
    return HST_OK;
}

static hst_status choose_device(const hst_array *to, const hst_array *from, hst_stream *stream,
                                hst_device **device, hst_error *error)
{
    bool on_host = hst_array_on_host(to) && hst_array_on_host(from);
    if (stream && (on_host || (stream->device == from->device && !hst_array_on_host(from))))
        *device = stream->device;
    else if (on_host)
        return hst_device_open("cpu", device, error);
    else
        *device = hst_array_on_host(to) ? from->device : to->device;
    return HST_OK;
}

hst_status hst_array_copy(const hst_array *to, const hst_array *from, hst_stream *stream,
                          hst_error *error)
{
    hst_device *device = NULL;
    hst_stream *resolved = NULL;
    HST_TRY(check_pair(to, from, error));
    HST_TRY(choose_device(to, from, stream, &device, error));
    HST_TRY(hst_stream_resolve(device, stream, &resolved, error));
    if (hst_array_count(to) == 0)
        return HST_OK;
    hst_status status = copy_views(to, from, resolved, error);
    if (status == HST_OK)
        return hst_stream_finish(stream, resolved, error);
    /* No piece may still be using memory that the caller takes back. The CPU has queued none. */
    if (!hst_device_is_host(device))
        hst_stream_wait(resolved, NULL);
    return status;
}
