#include "estimate/memory/centre.h"

#include "base/size.h"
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

static void subtract(double *values, int64_t count, double amount)
{
    for (int64_t i = 0; i < count; i++)
        values[i] -= amount;
}

hst_centred hst_centre(const hst_prepared *sample, const hst_array *rows, int64_t row)
{
    const hst_estimate_options *options = &sample->options;
    if (hst_sample_is_empty(rows, row))
        return (hst_centred){.status = HST_SERIES_NO_VALUES, .unit = 1};
    double *to = sample->values;
    int64_t kept = hst_sample_copy(rows, row, options->skip_missing, options->log, to);
    hst_centred centred = {.length = hst_max(0, kept - options->increments), .unit = 1};

    double largest = max_abs(to, kept);
    if (isfinite(largest))
        centred.unit = ldexp(1, ilogb(fmax(largest, DBL_MIN)));
    double factor = 1 / centred.unit;
    for (int64_t i = 0; i < kept; i++)
        to[i] *= factor;
    if (!isfinite(sample->sums->sum(to, kept))) {
        centred.status = HST_SERIES_NOT_FINITE;
        return centred;
    }
    if (centred.length < HST_ESTIMATE_MIN_VALUES) {
        centred.status = HST_SERIES_TOO_SHORT;
        return centred;
    }
    if (options->increments)
        for (int64_t i = 0; i < centred.length; i++)
            to[i] = to[i + 1] - to[i];
    /* The first value comes off first, so that a large offset adds no rounding to the mean. */
    subtract(to, centred.length, to[0]);
    subtract(to, centred.length, sample->sums->sum(to, centred.length) / (double)centred.length);
    double rounding = hst_sample_rounding(rows->dtype, options->log, 1, centred.unit);
    if (max_abs(to, centred.length) <= rounding)
        centred.status = HST_SERIES_DEGENERATE;
    return centred;
}
