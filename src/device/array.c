#include "device/array.h"

#include "base/error.h"
#include "base/size.h"
#include "device/allocator.h"

#include <stdlib.h>

static const struct {
    const char *name;
    size_t size;
} dtypes[] = {
    [HST_F64] = {"f64", 8},   [HST_F32] = {"f32", 4},   [HST_I8] = {"i8", 1},
    [HST_I16] = {"i16", 2},   [HST_I32] = {"i32", 4},   [HST_I64] = {"i64", 8},
    [HST_U8] = {"u8", 1},     [HST_U16] = {"u16", 2},   [HST_U32] = {"u32", 4},
    [HST_U64] = {"u64", 8},   [HST_BOOL] = {"bool", 1}, [HST_F16] = {"f16", 2},
    [HST_BF16] = {"bf16", 2},
};

size_t hst_dtype_size(hst_dtype dtype)
{
    return (unsigned)dtype < sizeof dtypes / sizeof *dtypes ? dtypes[dtype].size : 0;
}

const char *hst_dtype_name(hst_dtype dtype)
{
    return hst_dtype_size(dtype) ? dtypes[dtype].name : NULL;
}

hst_array hst_array_matrix(void *data, hst_device *device, hst_dtype dtype, int64_t rows,
                           int64_t columns)
{
    return (hst_array){.data = data,
                       .device = device,
                       .dtype = dtype,
                       .rank = 2,
                       .shape = {rows, columns},
                       .strides = {columns, 1}};
}

bool hst_array_on_host(const hst_array *array)
{
    return hst_device_is_host(array->device);
}

static bool is_empty(const hst_array *array)
{
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] == 0)
            return true;
    return false;
}

int64_t hst_array_count(const hst_array *array)
{
    int64_t count = is_empty(array) ? 0 : 1;
    for (int axis = 0; axis < array->rank; axis++)
        count *= array->shape[axis];
    return count;
}

/* On OpenCL `data` is a handle, to which nothing can be added. */
static bool has_address(const hst_array *array)
{
    return !array->device || array->device->limits.kind != HST_DEVICE_OPENCL;
}

/* The bytes from `data` to a view's lowest byte, and to one past its highest. */
typedef struct span {
    int64_t low;
    int64_t high;
} span;

/* False on overflow, which includes the bytes of a packed copy and the span's own length. */
static bool find_span(const hst_array *array, span *found)
{
    int64_t size = (int64_t)hst_dtype_size(array->dtype);
    int64_t packed = size;
    *found = (span){array->offset, 0};
    bool fits = hst_checked_add(array->offset, size, &found->high);
    for (int axis = 0; fits && axis < array->rank; axis++) {
        int64_t reach = 0;
        int64_t *end = array->strides[axis] < 0 ? &found->low : &found->high;
        fits = hst_checked_multiply(packed, array->shape[axis], &packed) &&
               hst_checked_multiply(array->strides[axis], array->shape[axis] - 1, &reach) &&
               hst_checked_multiply(reach, size, &reach) && hst_checked_add(*end, reach, end);
    }
    return fits && found->low > INT64_MIN / 4 && found->high < INT64_MAX / 4;
}

static hst_status check_form(const hst_array *array, const char *role, hst_error *error)
{
    if (!array)
        return HST_FAIL_NULL(error, role);
    if (!hst_dtype_size(array->dtype))
        return HST_FAIL(error, HST_INVALID, "%s has the unknown type %d", role, (int)array->dtype);
    if (array->rank < 0 || array->rank > HST_MAX_RANK)
        return HST_FAIL(error, HST_INVALID, "%s has rank %d, outside 0 to %d", role, array->rank,
                        HST_MAX_RANK);
    for (int axis = 0; axis < array->rank; axis++)
        if (array->shape[axis] < 0)
            return HST_FAIL(error, HST_INVALID, "%s has the negative length %lld on axis %d", role,
                            (long long)array->shape[axis], axis);
    return array->device ? hst_device_check(array->device, error) : HST_OK;
}

static hst_status check_buffer(const hst_array *array, span bytes, const char *role,
                               hst_error *error)
{
    const hst_buffer *buffer = array->buffer;
    HST_TRY(hst_device_check(buffer->device, error));
    bool on_host = hst_buffer_on_host(buffer);
    if (on_host ? !hst_array_on_host(array) : array->device != buffer->device)
        return HST_FAIL(error, HST_INVALID, "%s is said to be on %s, but its buffer is on %s", role,
                        hst_device_name(array->device),
                        hst_device_name(on_host ? NULL : buffer->device));
    uint64_t start = (uintptr_t)array->data - (uintptr_t)buffer->block.data;
    if (start > (has_address(array) ? (uint64_t)buffer->size : 0))
        return HST_FAIL(error, HST_INVALID, "%s has data that is not its buffer's", role);
    int64_t low = (int64_t)start + bytes.low;
    int64_t high = (int64_t)start + bytes.high;
    if (low < 0 || high > buffer->size)
        return HST_FAIL(error, HST_INVALID,
                        "%s spans bytes %lld to %lld, outside its buffer of %lld", role,
                        (long long)low, (long long)high, (long long)buffer->size);
    return HST_OK;
}

hst_status hst_array_check_any(const hst_array *array, const char *role, hst_error *error)
{
    HST_TRY(check_form(array, role, error));
    if (is_empty(array))
        return HST_OK;
    span bytes;
    if (!find_span(array, &bytes))
        return HST_FAIL(error, HST_INVALID, "%s has a shape, strides or offset that overflow",
                        role);
    if (!array->data)
        return HST_FAIL(error, HST_INVALID, "%s has NULL data", role);
    size_t size = hst_dtype_size(array->dtype);
    uintptr_t first = (has_address(array) ? (uintptr_t)array->data : 0) + (uintptr_t)array->offset;
    if (first & (size - 1))
        return HST_FAIL(error, HST_INVALID, "%s is not aligned to the %zu bytes of %s", role, size,
                        hst_dtype_name(array->dtype));
    if (array->buffer)
        return check_buffer(array, bytes, role, error);
    if (hst_array_on_host(array))
        return HST_OK;
    return array->device->backend->memory->check(array->device, array->data, bytes.low, bytes.high,
                                                 role, error);
}

hst_status hst_array_check(const hst_array *array, const char *role, hst_error *error)
{
    if (array && hst_dtype_is_half(array->dtype))
        return HST_FAIL(error, HST_INVALID, "%s is %s; convert it to f32 or f64", role,
                        hst_dtype_name(array->dtype));
    return hst_array_check_any(array, role, error);
}

bool hst_arrays_overlap(const hst_array *a, const hst_array *b)
{
    span first;
    span second;
    if (is_empty(a) || is_empty(b) || !find_span(a, &first) || !find_span(b, &second))
        return false;
    if (hst_array_on_host(a) ? !hst_array_on_host(b) : a->device != b->device)
        return false;
    if (!has_address(a) && a->data != b->data)
        return false;
    uintptr_t a_start = (uintptr_t)a->data + (uintptr_t)first.low;
    uintptr_t b_start = (uintptr_t)b->data + (uintptr_t)second.low;
    return b_start - a_start < (uintptr_t)(first.high - first.low) ||
           a_start - b_start < (uintptr_t)(second.high - second.low);
}

/* There is no overlap if each axis steps past all that the axes with smaller strides reach. */
bool hst_array_overlaps_itself(const hst_array *array)
{
    if (is_empty(array))
        return false;
    for (int axis = 0; axis < array->rank; axis++) {
        if (array->shape[axis] == 1)
            continue;
        int64_t stride = llabs(array->strides[axis]);
        int64_t reach = 0;
        for (int other = 0; other < array->rank; other++)
            if (other != axis && array->shape[other] > 1 && llabs(array->strides[other]) <= stride)
                reach += llabs(array->strides[other]) * (array->shape[other] - 1);
        if (stride <= reach)
            return true;
    }
    return false;
}

hst_status hst_array_use(const hst_array *array, hst_stream *stream, hst_error *error)
{
    if (array->buffer)
        return hst_buffer_use(array->buffer, stream, error);
    if (!hst_array_on_host(array) || !array->data)
        return HST_OK;
    return hst_address_use((const char *)array->data + array->offset, stream, error);
}
