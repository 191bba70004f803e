#include "estimate/memory/curve.h"

#include "base/size.h"
#include "estimate/memory/line.h"

#include <math.h>

/* Bands are single frequencies at first, then grow in ratio so as to end with the last point. */
static int64_t band_end(int64_t start, int64_t frequencies, int points_left)
{
    if (points_left == 1)
        return frequencies;
    double ratio = pow((double)frequencies / (double)(start + 1), 1.0 / points_left);
    return hst_max(start + 1, (int64_t)((double)start * ratio));
}

void hst_curve_of_spectrum(const hst_prepared *sample, const double *observed, const double *fitted,
                           hst_estimate_curve *curve)
{
    *curve = (hst_estimate_curve){.x_name = "frequency, in cycles a step", .y_name = "power"};
    for (int64_t start = 0; start < sample->frequencies; curve->points++) {
        int at = curve->points;
        int64_t end = band_end(start, sample->frequencies, HST_ESTIMATE_CURVE_POINTS - at);
        curve->x[at] = (double)(start + 1 + end) / 2 / (double)sample->length;
        curve->observed[at] =
            hst_mean_of(observed + start, end - start) * sample->unit * sample->unit;
        curve->fitted[at] = hst_mean_of(fitted + start, end - start) * sample->unit * sample->unit;
        start = end;
    }
}

void hst_curve_of_shape(const hst_prepared *sample, double *shape, hst_estimate_curve *curve)
{
    double level = 0;
    for (int64_t j = 0; j < sample->frequencies; j++)
        level += sample->power[j] / shape[j] / (double)sample->frequencies;
    for (int64_t j = 0; j < sample->frequencies; j++)
        shape[j] *= level;
    hst_curve_of_spectrum(sample, sample->power, shape, curve);
}

void hst_curve_of_scaling(const hst_scaling *scaling, double unit, const char *x_name,
                          const char *y_name, hst_estimate_curve *curve)
{
    hst_line line = hst_line_through(scaling->log_scale, scaling->log_value, scaling->count);
    *curve = (hst_estimate_curve){.points = scaling->count, .x_name = x_name, .y_name = y_name};
    for (int i = 0; i < scaling->count; i++) {
        curve->x[i] = round(exp(scaling->log_scale[i]));
        curve->observed[i] = unit * exp(scaling->log_value[i]);
        curve->fitted[i] = unit * exp(line.intercept + line.slope * scaling->log_scale[i]);
    }
}
