#include "simulate/parameters/curve.h"

#include <math.h>

/* The number of points at or before `time`. */
static int64_t points_up_to(hst_curve curve, double time)
{
    int64_t low = 0;
    for (int64_t high = curve.count; low < high;) {
        int64_t middle = low + (high - low) / 2;
        if (curve.pairs[2 * middle] <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

double hst_curve_at(hst_curve curve, double time)
{
    int64_t next = points_up_to(curve, time);
    if (next == 0)
        return curve.pairs[1];
    const double *last = curve.pairs + 2 * (next - 1);
    if (next == curve.count)
        return last[1];
    return last[1] + (last[3] - last[1]) * ((time - last[0]) / (last[2] - last[0]));
}

/* The mean of u e^(-x u) over u from 0 to 1. */
static double mean_ramp(double x)
{
    if (x > 0.5)
        return (-expm1(-x) / x - exp(-x)) / x;
    double sum = 0;
    for (int k = 16; k >= 0; k--)
        sum = 1.0 / (k + 2) - sum * x / (k + 1);
    return sum;
}

double hst_curve_integral(hst_curve curve, double from, double to, double rate)
{
    double sum = 0;
    for (int64_t next = points_up_to(curve, from); from < to; next++) {
        double end = next < curve.count ? fmin(curve.pairs[2 * next], to) : to;
        double x = rate * (end - from);
        double level = hst_curve_at(curve, end);
        double mean = level * (x > 0 ? -expm1(-x) / x : 1) +
                      (hst_curve_at(curve, from) - level) * mean_ramp(x);
        sum = sum * exp(-x) + (end - from) * mean;
        from = end;
    }
    return sum;
}
