/* Arrays as rows of series, and staging the ones that kernels cannot reach as they lie. */
#ifndef HST_NUMERIC_ROWS_H
#define HST_NUMERIC_ROWS_H

#include "device/device.h"

/* Refuses any type but f32 and f64. */
hst_status hst_check_real_type(hst_dtype dtype, hst_error *error);

/* Checks a caller's array of rank 1 or 2 against a plan's device and type, and gives it as a
 * matrix. `role` is as for hst_array_check. */
hst_status hst_rows_of_input(const hst_array *array, const char *role, const hst_device *device,
                             hst_dtype dtype, hst_array *rows, hst_error *error);
hst_status hst_rows_of_output(const hst_array *array, const char *role, const hst_device *device,
                              hst_dtype dtype, hst_array *rows, hst_error *error);

/* At most `count` rows, from row `first`. */
hst_array hst_rows_slice(const hst_array *rows, int64_t first, int64_t count);

/* The columns of a matrix from `begin` up to `end`. */
static inline hst_array hst_matrix_columns(const hst_array *matrix, int64_t begin, int64_t end)
{
    hst_array part = *matrix;
    part.offset += begin * part.strides[1] * (int64_t)hst_dtype_size(part.dtype);
    part.shape[1] = end - begin;
    return part;
}

/* The first element of a row in host memory. */
static inline void *hst_rows_address(const hst_array *rows, int64_t row)
{
    int64_t element_bytes = (int64_t)hst_dtype_size(rows->dtype);
    return (char *)rows->data + rows->offset + row * rows->strides[0] * element_bytes;
}

/* Whether they are in the device's memory, each row's values one after another. */
bool hst_rows_in_reach(const hst_array *rows, const hst_device *device);

bool hst_rows_contiguous_on_host(const hst_array *rows);

/* How many rows to stage at a time. */
int64_t hst_rows_a_stage(const hst_array *rows);

/* A matrix of the same shape that is in reach: `rows` itself, or else new memory. Either way the
 * caller ends with hst_rows_release. */
hst_status hst_rows_stage(const hst_array *rows, hst_device *device, hst_stream *stream,
                          hst_array *staged, hst_error *error);
void hst_rows_release(const hst_array *rows, const hst_array *staged);

/* The same for the host: `rows` itself, or else a packed copy of what it holds once the work on the
 * resolved stream is done. The caller ends with hst_rows_release, after a failure too. */
hst_status hst_rows_fetch(const hst_array *rows, hst_stream *stream, hst_array *fetched,
                          hst_error *error);

/* Copies between views that no queued work uses, and returns when it is done. One that is on a GPU
 * is copied on the resolved stream. */
hst_status hst_rows_copy_now(const hst_array *to, const hst_array *from, hst_stream *stream,
                             hst_error *error);

/* Copies `before` and then `after` along the rows of `to`. */
hst_status hst_rows_join(const hst_array *to, const hst_array *before, const hst_array *after,
                         hst_stream *stream, hst_error *error);

/* New packed rows in host memory, with the shape of `rows`. Free their buffer after. */
hst_status hst_rows_create_like(const hst_array *rows, hst_array *made, hst_error *error);

/* Ends a run whose queueing gave `status`, as hst_stream_finish does. It waits after a failure too,
 * so that nothing is still writing the caller's memory. */
hst_status hst_rows_finish(hst_status status, hst_stream *given, hst_stream *resolved,
                           hst_error *error);

#endif
