/* Checking array views, and tracking their use. */
#ifndef HST_DEVICE_ARRAY_H
#define HST_DEVICE_ARRAY_H

#include <hurstle/array.h>

/* Checks the type, rank, shape, overflow and alignment, and that the view lies in its buffer or,
 * as far as the driver can tell, in its GPU's memory. `role`, such as "the output", begins the
 * message. The other calls here take only views that have passed. */
hst_status hst_array_check(const hst_array *array, const char *role, hst_error *error);
/* The same, but it also takes f16 and bf16, which nothing computes with. */
hst_status hst_array_check_any(const hst_array *array, const char *role, hst_error *error);

static inline bool hst_dtype_is_half(hst_dtype dtype)
{
    return dtype == HST_F16 || dtype == HST_BF16;
}

bool hst_array_on_host(const hst_array *array);

int64_t hst_array_count(const hst_array *array);

/* Whether the spans from each view's lowest byte to its highest meet. */
bool hst_arrays_overlap(const hst_array *a, const hst_array *b);

/* Whether two indices may name one element, which an output must not allow. */
bool hst_array_overlaps_itself(const hst_array *array);

/* Says that the view's buffer, if any, is used by the work queued next on a resolved stream. */
hst_status hst_array_use(const hst_array *array, hst_stream *stream, hst_error *error);

#endif
