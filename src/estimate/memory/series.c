#include "estimate/memory/series.h"

#include "estimate/unitroot/sample.h"

#include <float.h>
#include <math.h>

static double max_abs(const double *values, int64_t count)
{
    double largest[4] = {0};
    int64_t at = 0;
    for (; at + 4 <= count; at += 4)
        for (int i = 0; i < 4; i++)
            largest[i] = fabs(values[at + i]) > largest[i] ? fabs(values[at + i]) : largest[i];
    for (; at < count; at++)
        largest[0] = fmax(largest[0], fabs(values[at]));
    return fmax(fmax(largest[0], largest[1]), fmax(largest[2], largest[3]));
}

hst_series_status hst_series_read(const hst_estimate_options *options, const hst_array *rows,
                                  int64_t row, hst_series *series)
{
    double *values = series->values;
    *series = (hst_series){values, .unit = 1};
    if (hst_sample_is_empty(rows, row))
        return HST_SERIES_NO_VALUES;
    int64_t count = hst_sample_copy(rows, row, options->skip_missing, options->log, values);
    double largest = max_abs(values, count);
    if (isfinite(largest))
        series->unit = ldexp(1, ilogb(fmax(largest, DBL_MIN)));
    double factor = 1 / series->unit;
    for (int64_t i = 0; i < count; i++)
        values[i] *= factor;
    series->count = count;
    series->rounding = hst_sample_rounding(rows->dtype, options->log, 1, series->unit);
    return isfinite(hst_sums_pick()->sum(values, count)) ? HST_SERIES_OK : HST_SERIES_NOT_FINITE;
}

bool hst_series_centre(const hst_series *series, bool increments, double *centred)
{
    const double *values = series->values;
    int64_t count = series->count - increments;
    /* The first comes off first, so that a large offset adds no rounding to the mean. */
    double first = increments ? values[1] - values[0] : values[0];
    for (int64_t i = 0; i < count; i++)
        centred[i] = (increments ? values[i + 1] - values[i] : values[i]) - first;
    double mean = hst_sums_pick()->sum(centred, count) / (double)count;
    for (int64_t i = 0; i < count; i++)
        centred[i] -= mean;
    /* The root mean square settles nearly every series, and is cheaper than the largest. */
    double squares = hst_sums_pick()->dot(centred, centred, count);
    return squares > (double)count * series->rounding * series->rounding ||
           max_abs(centred, count) > series->rounding;
}
