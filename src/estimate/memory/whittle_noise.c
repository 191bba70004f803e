/* Whittle's likelihood of fGn observed with white noise, for 0 < H < 1: the spectrum is a multiple
 * of f + r g, where f is fGn's. The noise is on the values as given, so g is 1, or for increments
 * the mean periodogram of differenced noise, 2 - 2 (1 - 1/n) cos w. That is the model of Fukasawa,
 * Takabatake and Westphal (2019) for a proxy of log volatility.
 *
 * The ratio r is profiled out for each H. There may be several minima, so both searches start on a
 * grid. The variance is H's entry in the inverse of the information about H, r and the level. */
#include "base/error.h"
#include "estimate/memory/curve.h"
#include "estimate/memory/fgn_spectrum.h"
#include "estimate/memory/line.h"
#include "numeric/minimise.h"

#include <math.h>

enum { HURST_POINTS = 12, RATIO_POINTS = 11 };
#define LEAST_LOG_RATIO (-16.0)
#define GREATEST_LOG_RATIO 24.0
#define HURST_STEP 1e-5

typedef struct likelihood {
    const hst_prepared *sample;
    double *noise;
    double *signal;
    double *total;
    double *spare;
} likelihood;

static hst_status create(const hst_prepared *sample, void **tables, hst_error *error)
{
    HST_TRY(hst_tables_allocate(0, 4 * sample->frequencies, tables, error));
    double *noise = *tables;
    double length = (double)sample->length;
    for (int64_t j = 0; j < sample->frequencies; j++) {
        double sine = sin(M_PI * (double)(j + 1) / length);
        noise[j] = sample->options.increments ? (4 * (length - 1) * sine * sine + 2) / length : 1;
    }
    return HST_OK;
}

/* Adds the spectra into `total`, and gives the multiple of it that fits best. */
static double mix(const likelihood *fit, double ratio)
{
    int64_t count = fit->sample->frequencies;
    for (int64_t j = 0; j < count; j++)
        fit->total[j] = fit->signal[j] + ratio * fit->noise[j];
    for (int64_t j = 0; j < count; j++)
        fit->spare[j] = fit->sample->power[j] / fit->total[j];
    return fit->sample->sums->sum(fit->spare, count) / (double)count;
}

static double at_log_ratio(void *context, double log_ratio)
{
    const likelihood *fit = context;
    int64_t count = fit->sample->frequencies;
    double level = mix(fit, exp(log_ratio));
    return log(level) + hst_mean_log(fit->total, count);
}

static hst_minimum best_log_ratio(likelihood *fit, double hurst)
{
    hst_fgn_spectrum_shape(hurst, fit->sample->length, fit->signal);
    hst_search search = {at_log_ratio, fit, LEAST_LOG_RATIO, GREATEST_LOG_RATIO, .tolerance = 1e-5};
    return hst_minimise_grid(&search, RATIO_POINTS);
}

static double at_hurst(void *context, double hurst)
{
    return best_log_ratio(context, hurst).value;
}

/* The information about H is what is left of its score, d log(total) / dH, by a regression on the
 * ratio's score and a constant. It overwrites `signal`. */
static double standard_error(const likelihood *fit, double hurst)
{
    int64_t count = fit->sample->frequencies;
    double *hurst_score = fit->spare;
    double *ratio_score = fit->signal;
    hst_fgn_spectrum_shape(hurst + HURST_STEP, fit->sample->length, hurst_score);
    for (int64_t j = 0; j < count; j++) {
        hurst_score[j] = (hurst_score[j] - fit->signal[j]) / HURST_STEP / fit->total[j];
        ratio_score[j] = fit->noise[j] / fit->total[j];
    }
    hst_line line = hst_line_through(ratio_score, hurst_score, count);
    double information = 0;
    for (int64_t j = 0; j < count; j++) {
        double left = hurst_score[j] - line.intercept - line.slope * ratio_score[j];
        information += left * left;
    }
    return information > 0 ? 1 / sqrt(information) : NAN;
}

static hst_series_status estimate(const hst_prepared *sample, void *tables,
                                  hst_estimate_result *result, hst_estimate_curve *curve)
{
    int64_t count = sample->frequencies;
    double *rows = tables;
    likelihood fit = {sample, rows, rows + count, rows + 2 * count, rows + 3 * count};
    hst_search search = {at_hurst, &fit, HST_LEAST_HURST, HST_GREATEST_HURST, .tolerance = 1e-6};
    double hurst = hst_minimise_grid(&search, HURST_POINTS).x;
    double log_ratio = best_log_ratio(&fit, hurst).x;
    double ratio = log_ratio == LEAST_LOG_RATIO ? 0 : exp(log_ratio);
    result->d = hurst - 0.5;
    result->at_bound = hurst == search.lower || hurst == search.upper;
    result->noise = sample->unit * sqrt(mix(&fit, ratio) * ratio);
    result->se = standard_error(&fit, hurst);
    if (curve)
        hst_curve_of_shape(sample, fit.total, curve);
    return HST_SERIES_OK;
}

const hst_method hst_method_whittle_noise = {"whittle-noise", 1, .create = create,
                                             .estimate = estimate};
