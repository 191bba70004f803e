/* Detrended fluctuation analysis (Peng and others 1994). F(s) is the root mean square of the summed
 * series about a line fitted in each window of s values, and grows as s^H. The windows overlap by
 * half, and s runs from 4 to n / 10 in the ratio 1.2. It is for 0 < H < 2, where a path has H + 1.
 */
#include "estimate/memory/curve.h"
#include "estimate/memory/line.h"

#include <math.h>

enum { MIN_WINDOW = 4, SHORT_SERIES = 70, SHORT_SERIES_WINDOW = 9 };
#define WINDOW_RATIO 1.2

/* The sum starts afresh in each window, which a fitted line cannot tell, and rounds less. */
static double residual_squares(const double *values, int64_t window)
{
    double size = (double)window;
    double middle = (size - 1) / 2;
    double path = 0;
    double sum = 0;
    double moment = 0;
    for (int64_t t = 1; t < window; t++) {
        path += values[t];
        sum += path;
        moment += path * ((double)t - middle);
    }
    double slope = moment * 12 / (size * (size * size - 1));
    double residual = slope * middle - sum / size;
    double squares = residual * residual;
    for (int64_t t = 1; t < window; t++) {
        residual += values[t] - slope;
        squares += residual * residual;
    }
    return squares;
}

static void add_window(const hst_prepared *sample, int64_t window, hst_scaling *scaling)
{
    double squares = 0;
    int64_t count = 0;
    for (int64_t start = 0; start + window < sample->length; start += window / 2) {
        squares += residual_squares(sample->values + start, window);
        count += window;
    }
    if (squares > sample->min_power * (double)count) {
        scaling->log_scale[scaling->count] = log((double)window);
        scaling->log_value[scaling->count++] = log(squares / (double)count) / 2;
    }
}

static hst_series_status estimate(const hst_prepared *sample, void *tables,
                                  hst_estimate_result *result, hst_estimate_curve *curve)
{
    (void)tables;
    double longest =
        sample->length > SHORT_SERIES ? (double)sample->length / 10 : SHORT_SERIES_WINDOW + 1;
    hst_scaling scaling = {0};
    int64_t previous = 0;
    for (int i = 0; i < HST_ESTIMATE_CURVE_POINTS; i++) {
        double window = MIN_WINDOW * pow(WINDOW_RATIO, i);
        if (window > longest)
            break;
        if ((int64_t)window > previous)
            add_window(sample, (int64_t)window, &scaling);
        previous = (int64_t)window;
    }
    result->d = hst_line_through(scaling.log_scale, scaling.log_value, scaling.count).slope - 0.5;
    if (curve)
        hst_curve_of_scaling(&scaling, sample->unit, "window", "fluctuation", curve);
    return HST_SERIES_OK;
}

const hst_method hst_method_dfa = {"dfa", 0, .estimate = estimate};
