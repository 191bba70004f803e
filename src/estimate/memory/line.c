#include "estimate/memory/line.h"

#include <math.h>

double hst_mean_of(const double *values, int64_t count)
{
    double sum = 0;
    for (int64_t i = 0; i < count; i++)
        sum += values[i];
    return sum / (double)count;
}

hst_line hst_line_through(const double *x, const double *y, int64_t count)
{
    if (count < 2)
        return (hst_line){NAN, NAN, 0};
    double mean_x = hst_mean_of(x, count);
    double mean_y = hst_mean_of(y, count);
    double spread = 0;
    double cross = 0;
    for (int64_t i = 0; i < count; i++) {
        spread += (x[i] - mean_x) * (x[i] - mean_x);
        cross += (x[i] - mean_x) * (y[i] - mean_y);
    }
    double slope = spread > 0 ? cross / spread : NAN;
    return (hst_line){slope, mean_y - slope * mean_x, spread};
}
