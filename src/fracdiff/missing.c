#include "fracdiff/missing.h"

#include "base/error.h"
#include "numeric/rows.h"

#include <inttypes.h>
#include <math.h>

hst_run hst_run_of_row(const hst_array *rows, int64_t row)
{
    void *values = rows->shape[1] > 0 ? hst_rows_address(rows, row) : NULL;
    return (hst_run){values, rows->dtype, rows->strides[1], rows->shape[1]};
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

void hst_run_take_log(hst_run run)
{
    for (int64_t i = 0; i < run.count; i++)
        hst_run_set(run, i, log(hst_run_get(run, i)));
}

int64_t hst_run_close_gaps(hst_run run, hst_missing rule, double *last, bool *is_gap)
{
    if (rule == HST_MISSING_PROPAGATE)
        return run.count;
    if (find_missing(run) == run.count) {
        *last = hst_run_get(run, run.count - 1);
        return run.count;
    }
    int64_t steps = 0;
    for (int64_t i = 0; i < run.count; i++) {
        double value = hst_run_get(run, i);
        is_gap[i] = !hst_missing_step(rule, &value, last);
        if (!is_gap[i])
            hst_run_set(run, steps++, value);
    }
    /* What follows is computed and thrown away. A jump there would add to an FFT's rounding. */
    for (int64_t i = steps; i < run.count; i++)
        hst_run_set(run, i, isnan(*last) ? 0 : *last);
    return steps;
}

void hst_run_open_gaps(hst_run run, int64_t steps, const bool *is_gap)
{
    for (int64_t i = run.count - 1; i >= steps; i--)
        hst_run_set(run, i, is_gap[i] ? NAN : hst_run_get(run, --steps));
}
