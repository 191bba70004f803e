/* Local Whittle (Robinson 1995) minimises log(mean of I[j] w[j]^2d) - 2d mean(log w[j]) over the
 * first m Fourier frequencies, which is convex in d. It is consistent for -1/2 < d <= 1, and for
 * d < 3/4 it is normal with a variance that tends to 1 / 4m. */
#include "estimate/memory/local_whittle.h"

#include "base/error.h"
#include "estimate/memory/curve.h"
#include "estimate/memory/line.h"

#include <math.h>

enum { MAX_STEPS = 60 };
#define TOLERANCE 1e-9

void hst_centred_logs(int64_t count, double first, double *logs)
{
    for (int64_t j = 0; j < count; j++)
        logs[j] = log((double)j + first);
    double mean = hst_mean_of(logs, count);
    for (int64_t j = 0; j < count; j++)
        logs[j] -= mean;
}

/* The sum of squares tends to m so slowly that m itself would understate the error. */
double hst_local_whittle_error(const double *logs, int64_t count)
{
    return 0.5 / sqrt(hst_sums_pick()->dot(logs, logs, count));
}

/* Newton's method, kept inside the interval that the slopes so far have left. */
double hst_local_whittle(const double *power, const double *logs, int64_t count, double start,
                         double lower, double upper)
{
    double below = -INFINITY;
    double above = INFINITY;
    double d = start;
    for (int i = 0; i < MAX_STEPS; i++) {
        double moments[3] = {0};
        for (int64_t j = 0; j < count; j++) {
            double term = power[j] * exp(2 * d * logs[j]);
            moments[0] += term;
            moments[1] += term * logs[j];
            moments[2] += term * logs[j] * logs[j];
        }
        double mean = moments[1] / moments[0];
        double step = -mean / (2 * fmax(moments[2] / moments[0] - mean * mean, fabs(mean)));
        /* The error after a step is of the order of its square. */
        if (!(step * step > TOLERANCE))
            return fmin(fmax(d + step, lower), upper);
        *(step > 0 ? &below : &above) = d;
        double next = fmin(fmax(d + step, lower), upper);
        if (next == d)
            break;
        d = next > below && next < above ? next : (below + above) / 2;
    }
    return d;
}

/* Lagrange's multiplier, for a term in w^2 that has been cleared of a constant and of log w. */
double hst_local_whittle_bend(const double *power, int64_t count, double *logs)
{
    hst_centred_logs(count, 1, logs);
    double d = hst_local_whittle(power, logs, count, 0.25, HST_LOCAL_MIN_D, HST_LOCAL_MAX_D);
    double m = (double)count;
    double mean_square = (m + 1) * (2 * m + 1) / 6;
    double log_squares = 0;
    double cross = 0;
    for (int64_t j = 0; j < count; j++) {
        log_squares += logs[j] * logs[j];
        cross += logs[j] * (double)(j + 1) * (double)(j + 1);
    }
    double total = 0;
    double with_term = 0;
    double term_squares = 0;
    for (int64_t j = 0; j < count; j++) {
        double term =
            (double)(j + 1) * (double)(j + 1) - mean_square - logs[j] * cross / log_squares;
        double ratio = power[j] * exp(2 * d * logs[j]);
        total += ratio;
        with_term += ratio * term;
        term_squares += term * term;
    }
    return with_term * m / total / sqrt(term_squares);
}

/* The logarithms of the frequencies, then room for a curve. */
static hst_status create(const hst_prepared *sample, void **tables, hst_error *error)
{
    HST_TRY(hst_tables_allocate(0, 2 * sample->frequencies, tables, error));
    hst_centred_logs(sample->frequencies, 1, *tables);
    return HST_OK;
}

static hst_series_status estimate(const hst_prepared *sample, void *tables,
                                  hst_estimate_result *result, hst_estimate_curve *curve)
{
    int64_t count = sample->frequencies;
    double *logs = tables;
    result->d =
        hst_local_whittle(sample->power, logs, count, 0.25, HST_LOCAL_MIN_D, HST_LOCAL_MAX_D);
    result->at_bound = result->d == HST_LOCAL_MIN_D || result->d == HST_LOCAL_MAX_D;
    result->se = hst_local_whittle_error(logs, count);
    if (curve) {
        double *shape = logs + count;
        for (int64_t j = 0; j < count; j++)
            shape[j] = exp(-2 * result->d * logs[j]);
        hst_curve_of_shape(sample, shape, curve);
    }
    return HST_SERIES_OK;
}

const hst_method hst_method_lw = {"lw", 0.65, .create = create, .estimate = estimate};
