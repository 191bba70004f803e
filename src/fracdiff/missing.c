#include "fracdiff/missing.h"

#include "base/error.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

hst_run hst_run_of_row(const hst_array *rows, int64_t row)
{
    void *values = rows->shape[1] > 0 ? hst_rows_address(rows, row) : NULL;
    return (hst_run){values, rows->dtype, rows->strides[1], rows->shape[1]};
}

void hst_run_copy(hst_run to, hst_run from)
{
    if (to.stride == 1 && from.stride == 1)
        memcpy(to.values, from.values, (size_t)to.count * hst_dtype_size(to.dtype));
    else
        for (int64_t i = 0; i < to.count; i++)
            hst_run_set(to, i, hst_run_get(from, i));
}

void hst_run_fill(hst_run run, double value)
{
    for (int64_t i = 0; i < run.count; i++)
        hst_run_set(run, i, value);
}

void hst_rows_fill_with_nan(const hst_array *rows)
{
    for (int64_t row = 0; row < rows->shape[0]; row++)
        hst_run_fill(hst_run_of_row(rows, row), NAN);
}

hst_status hst_run_check_positive(hst_run run, const char *role, int64_t series, int64_t time,
                                  hst_error *error)
{
    for (int64_t i = 0; i < run.count; i++)
        if (hst_run_get(run, i) <= 0)
            return HST_FAIL(error, HST_INVALID,
                            "%s, index [%" PRId64 ", %" PRId64 "]: cannot take the log of %g", role,
                            series, time + i, hst_run_get(run, i));
    return HST_OK;
}

static int64_t find_missing(hst_run run)
{
    int64_t i = 0;
    while (i < run.count && !isnan(hst_run_get(run, i)))
        i++;
    return i;
}

hst_status hst_run_check_present(hst_run run, const char *role, int64_t series, int64_t time,
                                 hst_error *error)
{
    int64_t first = find_missing(run);
    if (first == run.count)
        return HST_OK;
    return HST_FAIL(error, HST_INVALID,
                    "%s, index [%" PRId64 ", %" PRId64
                    "]: the value is missing, and the rule for that is an error",
                    role, series, time + first);
}
