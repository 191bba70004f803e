#include "missing.h"

#include "matrix.h"

#include <math.h>

int64_t values_take_log(run_of_values run)
{
    for (int64_t i = 0; i < run.count; i++) {
        double value = value_get(run.values, run.dtype, i);
        if (value <= 0)
            return i;
        value_set(run.values, run.dtype, i, log(value));
    }
    return -1;
}

int64_t values_find_missing(run_of_values run)
{
    for (int64_t i = 0; i < run.count; i++)
        if (isnan(value_get(run.values, run.dtype, i)))
            return i;
    return -1;
}

void values_fill_forward(run_of_values run, double *last)
{
    for (int64_t i = 0; i < run.count; i++) {
        double value = value_get(run.values, run.dtype, i);
        if (isnan(value))
            value_set(run.values, run.dtype, i, *last);
        else
            *last = value;
    }
}

int64_t values_close_gaps(run_of_values run, bool *was_missing)
{
    if (values_find_missing(run) < 0)
        return run.count;
    int64_t kept = 0;
    for (int64_t i = 0; i < run.count; i++) {
        double value = value_get(run.values, run.dtype, i);
        was_missing[i] = isnan(value);
        if (!was_missing[i])
            value_set(run.values, run.dtype, kept++, value);
    }
    /* What follows is computed and thrown away. A jump there would add to an FFT's rounding. */
    double filler = kept > 0 ? value_get(run.values, run.dtype, kept - 1) : 0;
    for (int64_t i = kept; i < run.count; i++)
        value_set(run.values, run.dtype, i, filler);
    return kept;
}

void values_open_gaps(run_of_values run, int64_t kept, const bool *was_missing)
{
    for (int64_t i = run.count - 1; i >= kept; i--) {
        double value = was_missing[i] ? NAN : value_get(run.values, run.dtype, --kept);
        value_set(run.values, run.dtype, i, value);
    }
}
