#include "estimate/unitroot/sample.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "device/array.h"
#include "device/cpu/pool.h"
#include "numeric/rows.h"

#include <hurstle/buffer.h>

#include <float.h>
#include <math.h>

/* Long series run on fewer threads, so that memory does not grow with the cores. */
enum { VALUES_AT_ONCE = 1 << 25 };

hst_status hst_sample_rows(const hst_array *series, hst_array *rows, void **copy, hst_error *error)
{
    *copy = NULL;
    HST_TRY(hst_array_check(series, "the input", error));
    HST_TRY(hst_check_real_type(series->dtype, error));
    HST_TRY(hst_rows_of_input(series, "the input", series->device, series->dtype, rows, error));
    if (hst_array_on_host(rows) || hst_array_count(rows) == 0)
        return HST_OK;
    *copy = hst_allocate(hst_array_count(rows), hst_dtype_size(rows->dtype));
    if (!*copy)
        return HST_FAIL_MEMORY(error, "a copy of the series");
    hst_array on_device = *rows;
    *rows = hst_array_matrix(*copy, NULL, rows->dtype, rows->shape[0], rows->shape[1]);
    return hst_array_copy(rows, &on_device, NULL, error);
}

hst_series_status hst_sample_read(const hst_array *rows, int64_t row, bool skip_missing,
                                  double *room, hst_sample *sample)
{
    *sample = (hst_sample){.values = room};
    if (rows->shape[1] == 0)
        return HST_SERIES_OK;
    const void *first = hst_rows_address(rows, row);
    bool is_f32 = rows->dtype == HST_F32;
    int64_t count = 0;
    double largest = 0;
    for (int64_t i = 0; i < rows->shape[1]; i++) {
        int64_t at = i * rows->strides[1];
        double value = is_f32 ? ((const float *)first)[at] : ((const double *)first)[at];
        if (skip_missing && isnan(value))
            continue;
        if (!isfinite(value))
            return HST_SERIES_NOT_FINITE;
        largest = fabs(value) > largest ? fabs(value) : largest;
        room[count++] = value;
    }
    sample->count = count;
    if (largest == 0)
        return HST_SERIES_OK;
    double scale = ldexp(1, -ilogb(fmax(largest, DBL_MIN)));
    double squares = 0;
    for (int64_t i = 0; i < count; i++) {
        room[i] *= scale;
        squares += room[i] * room[i];
    }
    sample->noise = 2 * (is_f32 ? FLT_EPSILON : DBL_EPSILON) * sqrt(squares / (double)count);
    return HST_SERIES_OK;
}

int hst_sample_workers(int64_t tasks, int64_t values)
{
    int64_t most = hst_min(hst_pool_threads(), VALUES_AT_ONCE / hst_max(1, values));
    return (int)hst_max(1, hst_min(tasks, most));
}
