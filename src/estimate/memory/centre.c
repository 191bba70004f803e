#include "estimate/memory/centre.h"

#include "base/size.h"
#include "numeric/rows.h"

#include <float.h>
#include <math.h>

static double largest_magnitude(const double *values, int64_t count)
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

static void subtract(double *values, int64_t count, double amount)
{
    for (int64_t i = 0; i < count; i++)
        values[i] -= amount;
}

static int64_t read_row(const hst_array *rows, int64_t row, bool skip_missing, double *to)
{
    int64_t length = rows->shape[1];
    int64_t stride = rows->strides[1];
    const void *first = length > 0 ? hst_rows_address(rows, row) : NULL;
    for (int64_t i = 0; i < length; i++)
        to[i] = rows->dtype == HST_F32 ? ((const float *)first)[i * stride]
                                       : ((const double *)first)[i * stride];
    if (!skip_missing)
        return length;
    int64_t kept = 0;
    for (int64_t i = 0; i < length; i++)
        if (!isnan(to[i]))
            to[kept++] = to[i];
    return kept;
}

hst_centred hst_centre(const hst_prepared *sample, const hst_array *rows, int64_t row)
{
    const hst_estimate_options *options = &sample->options;
    double *to = sample->values;
    int64_t kept = read_row(rows, row, options->skip_missing, to);
    hst_centred centred = {.length = hst_max(0, kept - options->increments), .unit = 1};

    double largest = largest_magnitude(to, kept);
    if (isfinite(largest))
        centred.unit = ldexp(1, ilogb(fmax(largest, DBL_MIN)));
    double factor = 1 / centred.unit;
    for (int64_t i = 0; i < kept; i++)
        to[i] *= factor;
    if (!isfinite(sample->sums->sum(to, kept))) {
        centred.status = HST_SERIES_NOT_FINITE;
        return centred;
    }
    if (centred.length < HST_ESTIMATE_FEWEST_VALUES) {
        centred.status = HST_SERIES_TOO_SHORT;
        return centred;
    }
    if (options->increments)
        for (int64_t i = 0; i < centred.length; i++)
            to[i] = to[i + 1] - to[i];
    /* The first value comes off first, so that a large offset adds no rounding to the mean. */
    subtract(to, centred.length, to[0]);
    subtract(to, centred.length, sample->sums->sum(to, centred.length) / (double)centred.length);
    /* The most that rounding moves the values of a constant, or the steps of a line. */
    double rounding = 2 * (rows->dtype == HST_F32 ? FLT_EPSILON : DBL_EPSILON);
    if (largest_magnitude(to, centred.length) <= rounding)
        centred.status = HST_SERIES_DEGENERATE;
    return centred;
}
