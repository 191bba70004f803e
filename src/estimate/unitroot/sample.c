#include "estimate/unitroot/sample.h"

#include "numeric/rows.h"

#include <float.h>
#include <math.h>

static double value_of(const hst_array *rows, const void *first, int64_t time)
{
    int64_t at = time * rows->strides[1];
    return rows->dtype == HST_F32 ? ((const float *)first)[at] : ((const double *)first)[at];
}

int64_t hst_sample_copy(const hst_array *rows, int64_t row, bool skip_missing, bool take_log,
                        double *room)
{
    int64_t length = rows->shape[1];
    const void *first = length > 0 ? hst_rows_address(rows, row) : NULL;
    for (int64_t i = 0; i < length; i++)
        room[i] = value_of(rows, first, i);
    int64_t kept = skip_missing ? 0 : length;
    for (int64_t i = 0; skip_missing && i < length; i++)
        if (!isnan(room[i]))
            room[kept++] = room[i];
    /* Last, so that the log of a negative value is not skipped as if it were missing. */
    for (int64_t i = 0; take_log && i < kept; i++)
        room[i] = log(room[i]);
    return kept;
}

bool hst_sample_is_empty(const hst_array *rows, int64_t row)
{
    for (int64_t i = 0; i < rows->shape[1]; i++)
        if (!isnan(value_of(rows, hst_rows_address(rows, row), i)))
            return false;
    return true;
}

double hst_sample_rounding(hst_dtype dtype, bool take_log, double size, double unit)
{
    double epsilon = dtype == HST_F32 ? FLT_EPSILON : DBL_EPSILON;
    return 2 * (take_log ? epsilon / unit + DBL_EPSILON * size : epsilon * size);
}

hst_series_status hst_sample_read(const hst_array *rows, int64_t row, bool skip_missing,
                                  bool take_log, double *room, hst_sample *sample)
{
    *sample = (hst_sample){.values = room};
    if (hst_sample_is_empty(rows, row))
        return HST_SERIES_NO_VALUES;
    int64_t count = hst_sample_copy(rows, row, skip_missing, take_log, room);
    double largest = 0;
    for (int64_t i = 0; i < count; i++) {
        if (!isfinite(room[i]))
            return HST_SERIES_NOT_FINITE;
        largest = fabs(room[i]) > largest ? fabs(room[i]) : largest;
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
    sample->noise =
        hst_sample_rounding(rows->dtype, take_log, sqrt(squares / (double)count), 1 / scale);
    return HST_SERIES_OK;
}
