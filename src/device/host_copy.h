/* Copying and filling host memory, on several threads when there is enough of it. */
#ifndef HST_DEVICE_HOST_COPY_H
#define HST_DEVICE_HOST_COPY_H

#include "device/backend.h"

/* The views have one type and shape, a rank of at least 1, and at least one element. */
void hst_host_copy(const hst_array *to, const hst_array *from);

/* Both run in the order of a resolved stream. A GPU's is waited for first. */
hst_status hst_host_queue_copy(const hst_array *to, const hst_array *from, hst_stream *stream,
                               hst_error *error);
hst_status hst_host_queue_fill(const hst_fill *fill, hst_stream *stream, hst_error *error);

/* Narrows a view to `count` indices of its first axis, from `first`. */
static inline hst_array hst_array_slice(const hst_array *array, int64_t first, int64_t count)
{
    hst_array slice = *array;
    slice.offset += first * array->strides[0] * (int64_t)hst_dtype_size(array->dtype);
    slice.shape[0] = count;
    return slice;
}

#endif
