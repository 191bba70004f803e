#include "numeric/rows.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"

enum { STAGE_BYTES = 64 << 20 };

hst_status hst_check_real_type(hst_dtype dtype, hst_error *error)
{
    if (dtype == HST_F32 || dtype == HST_F64)
        return HST_OK;
    const char *name = hst_dtype_name(dtype);
    return HST_FAIL(error, HST_INVALID, "dtype is %s; it must be f32 or f64",
                    name ? name : "not a type");
}

hst_status hst_rows_of_input(const hst_array *array, const char *role, const hst_device *device,
                             hst_dtype dtype, hst_array *rows, hst_error *error)
{
    HST_TRY(hst_array_check_any(array, role, error));
    if (array->dtype != dtype)
        return HST_FAIL(error, HST_INVALID, "%s is %s, but the plan is for %s", role,
                        hst_dtype_name(array->dtype), hst_dtype_name(dtype));
    if (array->rank != 1 && array->rank != 2)
        return HST_FAIL(error, HST_INVALID, "%s has %d axes; it must have 1 or 2", role,
                        array->rank);
    if (!hst_array_on_host(array) && array->device != device)
        return HST_FAIL(error, HST_INVALID, "%s is on %s, but the plan is for %s", role,
                        hst_device_name(array->device), hst_device_name(device));
    *rows = *array;
    if (array->rank == 1) {
        rows->rank = 2;
        rows->shape[0] = 1;
        rows->shape[1] = array->shape[0];
        rows->strides[1] = array->strides[0];
    }
    /* An axis of one element may have any stride, and kernels multiply by it. */
    if (rows->shape[0] == 1)
        rows->strides[0] = 0;
    if (rows->shape[1] == 1)
        rows->strides[1] = 1;
    return HST_OK;
}

hst_status hst_rows_of_output(const hst_array *array, const char *role, const hst_device *device,
                              hst_dtype dtype, hst_array *rows, hst_error *error)
{
    HST_TRY(hst_rows_of_input(array, role, device, dtype, rows, error));
    if (hst_array_overlaps_itself(array))
        return HST_FAIL(error, HST_INVALID, "the strides of %s make its elements overlap", role);
    return HST_OK;
}

hst_array hst_rows_slice(const hst_array *rows, int64_t first, int64_t count)
{
    hst_array slice = *rows;
    slice.offset += first * rows->strides[0] * (int64_t)hst_dtype_size(rows->dtype);
    slice.shape[0] = hst_min(count, rows->shape[0] - first);
    return slice;
}

bool hst_rows_in_reach(const hst_array *rows, const hst_device *device)
{
    bool is_cpu = hst_device_limits_of(device)->kind == HST_DEVICE_CPU;
    return hst_array_on_host(rows) == is_cpu && rows->strides[1] == 1;
}

bool hst_rows_contiguous_on_host(const hst_array *rows)
{
    return hst_array_on_host(rows) && rows->strides[1] == 1;
}

int64_t hst_rows_a_stage(const hst_array *rows)
{
    /* Paths are made in pairs, so an even count wastes none. */
    int64_t row_bytes = rows->shape[1] * (int64_t)hst_dtype_size(rows->dtype);
    return hst_round_up(hst_max(1, STAGE_BYTES / row_bytes), 2);
}

hst_status hst_rows_stage(const hst_array *rows, hst_device *device, hst_stream *stream,
                          hst_array *staged, hst_error *error)
{
    *staged = *rows;
    if (!hst_rows_in_reach(rows, device)) {
        hst_buffer *buffer = NULL;
        int64_t bytes = hst_array_count(rows) * (int64_t)hst_dtype_size(rows->dtype);
        HST_TRY(hst_buffer_create(device, bytes, stream, &buffer, error));
        *staged = hst_buffer_matrix(buffer, rows->dtype, rows->shape[0], rows->shape[1]);
    }
    return HST_OK;
}

void hst_rows_release(const hst_array *rows, const hst_array *staged)
{
    if (staged->buffer != rows->buffer)
        hst_buffer_free(staged->buffer);
}

hst_status hst_rows_create_like(const hst_array *rows, hst_array *made, hst_error *error)
{
    hst_device *cpu = NULL;
    hst_buffer *buffer = NULL;
    int64_t bytes = hst_array_count(rows) * (int64_t)hst_dtype_size(rows->dtype);
    HST_TRY(hst_device_open("cpu", &cpu, error));
    HST_TRY(hst_buffer_create(cpu, bytes, NULL, &buffer, error));
    *made = hst_buffer_matrix(buffer, rows->dtype, rows->shape[0], rows->shape[1]);
    return HST_OK;
}

hst_status hst_rows_copy_now(const hst_array *to, const hst_array *from, hst_stream *stream,
                             hst_error *error)
{
    if (hst_array_on_host(to) && hst_array_on_host(from))
        return hst_array_copy(to, from, NULL, error);
    return hst_rows_finish(hst_array_copy(to, from, stream, error), NULL, stream, error);
}

hst_status hst_rows_join(const hst_array *to, const hst_array *before, const hst_array *after,
                         hst_stream *stream, hst_error *error)
{
    const hst_array first = hst_matrix_columns(to, 0, before->shape[1]);
    const hst_array second = hst_matrix_columns(to, before->shape[1], to->shape[1]);
    HST_TRY(hst_array_copy(&first, before, stream, error));
    return hst_array_copy(&second, after, stream, error);
}

hst_status hst_rows_fetch(const hst_array *rows, hst_stream *stream, hst_array *fetched,
                          hst_error *error)
{
    *fetched = *rows;
    if (hst_array_on_host(rows) || hst_array_count(rows) == 0)
        return HST_OK;
    HST_TRY(hst_rows_create_like(rows, fetched, error));
    return hst_rows_copy_now(fetched, rows, stream, error);
}

hst_status hst_rows_finish(hst_status status, hst_stream *given, hst_stream *resolved,
                           hst_error *error)
{
    hst_status finished = hst_stream_finish(given, resolved, status == HST_OK ? error : NULL);
    return status == HST_OK ? finished : status;
}
