/* Near frequency 0 the log spectrum is a constant less d log(4 sin^2(w / 2)), so d is the slope of
 * a regression over the first m Fourier frequencies. Both methods are for |d| < 1/2, and stay
 * consistent up to 1. With S the regressor's sum of squares:
 *
 * GPH (Geweke and Porter-Hudak 1983) takes the periodogram, and has the variance pi^2 / 6S.
 * Sperio (Reisen 1994) smooths it by Parzen's window on M = n^0.9 autocovariances. */
#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "estimate/memory/curve.h"
#include "estimate/memory/line.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* exp(Euler's constant): an exponential variable's mean over its geometric mean. */
#define MEAN_OVER_GEOMETRIC 1.781072417990198

static double regressor(const hst_prepared *sample, int64_t j)
{
    return -2 * log(2 * sin(M_PI * (double)(j + 1) / (double)sample->length));
}

/* `scratch` has room for two values a frequency. Ordinates that are only rounding are left out. */
static hst_line regress(const hst_prepared *sample, const double *power, double *scratch)
{
    double *x = scratch;
    double *y = scratch + sample->frequencies;
    int64_t count = 0;
    for (int64_t j = 0; j < sample->frequencies; j++) {
        if (power[j] > sample->min_power) {
            x[count] = regressor(sample, j);
            y[count++] = log(power[j]);
        }
    }
    return hst_line_through(x, y, count);
}

static void draw(const hst_prepared *sample, const double *power, hst_line line, double factor,
                 double *scratch, hst_estimate_curve *curve)
{
    for (int64_t j = 0; j < sample->frequencies; j++)
        scratch[j] = factor * exp(line.intercept + line.slope * regressor(sample, j));
    hst_curve_of_spectrum(sample, power, scratch, curve);
}

static hst_status create_gph(const hst_prepared *sample, void **tables, hst_error *error)
{
    return hst_tables_allocate(0, 2 * sample->frequencies, tables, error);
}

static hst_series_status estimate_gph(const hst_prepared *sample, void *scratch,
                                      hst_estimate_result *result, hst_estimate_curve *curve)
{
    hst_line line = regress(sample, sample->power, scratch);
    result->d = line.slope;
    result->se = M_PI / sqrt(6 * line.x_squares);
    if (curve)
        draw(sample, sample->power, line, MEAN_OVER_GEOMETRIC, scratch, curve);
    return HST_SERIES_OK;
}

const hst_method hst_method_gph = {"gph", 0.5, .create = create_gph, .estimate = estimate_gph};

typedef struct sperio_tables {
    int64_t lags;
    double se;
    hst_real_plan plan; /* long enough that those autocovariances do not wrap round */
    double *work;       /* as long, and 2 more */
    double *smoothed;
} sperio_tables;

static double parzen(int64_t lag, int64_t lags)
{
    double u = fmin((double)lag / (double)lags, 1);
    return u <= 0.5 ? 1 - 6 * u * u * (1 - u) : 2 * (1 - u) * (1 - u) * (1 - u);
}

/* Log ordinates k frequencies apart have the covariance (1 / n) times the sum over all lags of
 * window^2 cos(2 pi k lag / n). The usual formula keeps only k = 0, and halves the error. */
static double sperio_error(const hst_prepared *sample, const sperio_tables *tables)
{
    int64_t count = sample->frequencies;
    double *work = tables->work;
    for (int64_t lag = 0; lag < sample->length; lag++)
        work[lag] = parzen(lag, tables->lags) * parzen(lag, tables->lags);
    const hst_complex *terms = hst_fourier_run(&sample->fourier, work);
    for (int64_t j = 0; j < count; j++)
        work[j] = regressor(sample, j);
    double mean = hst_mean_of(work, count);
    for (int64_t j = 0; j < count; j++)
        work[j] -= mean;
    /* Ordinates further apart hardly correlate. */
    int64_t reach = hst_min(count, 6 * sample->length / tables->lags);
    double variance = 0;
    for (int64_t k = 0; k < reach; k++) {
        double covariance = (2 * terms[k].re - 1) / (double)sample->length;
        variance +=
            (k > 0 ? 2 : 1) * covariance * team_dot(sample->team, work, work + k, count - k);
    }
    return sqrt(variance) / team_dot(sample->team, work, work, count);
}

static void destroy_sperio(void *context)
{
    sperio_tables *tables = context;
    hst_real_plan_free(&tables->plan);
    free(tables->work);
    free(tables);
}

static hst_status create_sperio(const hst_prepared *sample, void **made, hst_error *error)
{
    int64_t lags = (int64_t)pow((double)sample->length, 0.9);
    int64_t size = hst_power_of_two(hst_log2_up(sample->length + lags));
    sperio_tables *tables = *made = calloc(1, sizeof *tables);
    if (tables)
        tables->work = hst_allocate(size + 2 + sample->frequencies, sizeof(double));
    if (!tables || !tables->work)
        return HST_FAIL_MEMORY(error, "the estimator's tables");
    tables->lags = lags;
    tables->smoothed = tables->work + size + 2;
    tables->se = sperio_error(sample, tables);
    return hst_real_plan_create(size, &tables->plan, error);
}

static void smooth(const hst_prepared *sample, const sperio_tables *tables)
{
    double *work = tables->work;
    int64_t length = sample->length;
    memcpy(work, sample->values, (size_t)length * sizeof *work);
    memset(work + length, 0, (size_t)(tables->plan.size - length) * sizeof *work);
    hst_real_plan_forward(&tables->plan, work);
    for (int64_t at = 0; at <= tables->plan.size; at += 2) {
        work[at] = (work[at] * work[at] + work[at + 1] * work[at + 1]) / (double)length;
        work[at + 1] = 0;
    }
    hst_real_plan_inverse(&tables->plan, work);
    for (int64_t lag = 1; lag < length; lag++)
        work[lag] *= 2 * parzen(lag, tables->lags);
    const hst_complex *terms = hst_fourier_run(&sample->fourier, work) + 1;
    for (int64_t j = 0; j < sample->frequencies; j++)
        tables->smoothed[j] = terms[j].re;
}

static hst_series_status estimate_sperio(const hst_prepared *sample, void *context,
                                         hst_estimate_result *result, hst_estimate_curve *curve)
{
    const sperio_tables *tables = context;
    smooth(sample, tables);
    hst_line line = regress(sample, tables->smoothed, tables->work);
    result->d = line.slope;
    result->se = tables->se;
    if (curve)
        draw(sample, tables->smoothed, line, 1, tables->work, curve);
    return HST_SERIES_OK;
}

const hst_method hst_method_sperio = {"sperio", 0.5, create_sperio, destroy_sperio,
                                      .estimate = estimate_sperio};
