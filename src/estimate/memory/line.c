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
    double x_squares = 0;
    double cross = 0;
    for (int64_t i = 0; i < count; i++) {
        x_squares += (x[i] - mean_x) * (x[i] - mean_x);
        cross += (x[i] - mean_x) * (y[i] - mean_y);
    }
    double slope = x_squares > 0 ? cross / x_squares : NAN;
    return (hst_line){slope, mean_y - slope * mean_x, x_squares};
}
