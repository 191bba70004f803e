/* Whittle's likelihood of fGn observed with white noise, for 0 < H < 1: the spectrum is a multiple
 * of f + r g, where f is fGn's. The noise is on the values as given, so g is 1, or for increments
 * 4 sin^2(w / 2). That is the usual model of a proxy for log volatility.
 *
 * In a periodogram of increments, the noise on the two end values leaks over the low frequencies
 * and buries a weak signal. The sine transform, at w = pi k / (n + 1), has no such leak, since it
 * makes differenced noise exactly uncorrelated. The mean is integrated out of its terms.
 *
 * The ratio r is profiled out for each H. There may be several minima, so both searches start on a
 * grid. Noise and a very low H look alike, which leaves a long, bent ridge in the likelihood that
 * the curvature at its top does not show. So the standard error is the longer arm of the 95%
 * likelihood-ratio interval, over 1.96. */
#include "base/error.h"
#include "base/memory.h"
#include "estimate/memory/curve.h"
#include "estimate/memory/fgn_spectrum.h"
#include "numeric/minimise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HURST_POINTS = 12, RATIO_POINTS = 11, REACH_ROUNDS = 3, MAX_PROBES = 256, ROWS = 8 };
#define MIN_LOG_RATIO (-16.0)
#define MAX_LOG_RATIO 24.0
#define DEVIATIONS 1.96

/* Each row has a value for every k from 1 to n, and room for one more. */
typedef struct likelihood {
    const hst_prepared *sample;
    hst_fourier fourier; /* of length 2 (n + 1) */
    double *noise;
    double *signal;
    double *constant; /* the transform of a series of ones */
    double *constant_squares;
    double *squares;  /* of the series' transform */
    double *products; /* of the two transforms */
    double *weights;  /* 1 / (f + r g); two rows, for it also holds the padded series */
    int probe_count;
    hst_minimum probes[MAX_PROBES]; /* every H that has been tried */
} likelihood;

static void destroy(void *context)
{
    likelihood *fit = context;
    hst_fourier_free(&fit->fourier);
    free(fit->noise);
    free(fit);
}

static hst_status create(const hst_prepared *sample, void **made, hst_error *error)
{
    int64_t room = sample->length + 1;
    likelihood *fit = *made = calloc(1, sizeof *fit);
    if (fit)
        fit->noise = hst_allocate(room, ROWS * sizeof(double));
    if (!fit || !fit->noise)
        return HST_FAIL_MEMORY(error, "the estimator's tables");
    fit->sample = sample;
    fit->signal = fit->noise + room;
    fit->constant = fit->signal + room;
    fit->constant_squares = fit->constant + room;
    fit->squares = fit->constant_squares + room;
    fit->products = fit->squares + room;
    fit->weights = fit->products + room;
    for (int64_t k = 0; k < sample->length; k++) {
        double half = M_PI_2 * (double)(k + 1) / (double)room;
        fit->noise[k] = sample->options.increments ? 4 * sin(half) * sin(half) : 1;
        fit->constant[k] = k % 2 ? 0 : 1 / tan(half);
        fit->constant_squares[k] = fit->constant[k] * fit->constant[k];
    }
    return hst_fourier_create(2 * room, room, &fit->fourier, error);
}

static void transform(const likelihood *fit)
{
    int64_t length = fit->sample->length;
    double *padded = fit->weights;
    memset(padded, 0, (size_t)fit->fourier.length * sizeof *padded);
    memcpy(padded + 1, fit->sample->values, (size_t)length * sizeof *padded);
    const hst_complex *terms = hst_fourier_run(&fit->fourier, padded) + 1;
    double scale = -sqrt(2 / (double)(length + 1));
    for (int64_t k = 0; k < length; k++) {
        double term = scale * terms[k].im;
        fit->squares[k] = term * term;
        fit->products[k] = term * fit->constant[k];
    }
}

/* -2 log likelihood, with the multiple of the spectrum that fits best as `level`. */
static double deviance(const likelihood *fit, double ratio, double *level)
{
    const hst_sums *sums = fit->sample->sums;
    int64_t count = fit->sample->length;
    for (int64_t k = 0; k < count; k++)
        fit->weights[k] = 1 / (fit->signal[k] + ratio * fit->noise[k]);
    double precision = sums->dot(fit->weights, fit->constant_squares, count);
    double cross = sums->dot(fit->weights, fit->products, count);
    double squares = sums->dot(fit->weights, fit->squares, count) - cross * cross / precision;
    *level = squares / (double)(count - 1);
    return (double)(count - 1) * log(*level) + log(precision) -
           (double)count * hst_mean_log(fit->weights, count);
}

static double at_log_ratio(void *context, double log_ratio)
{
    double level = 0;
    return deviance(context, exp(log_ratio), &level);
}

static hst_minimum best_log_ratio(likelihood *fit, double hurst)
{
    hst_fgn_spectrum_shape(hurst, fit->fourier.length, fit->signal);
    hst_search search = {at_log_ratio, fit, MIN_LOG_RATIO, MAX_LOG_RATIO, .tolerance = 1e-4};
    return hst_minimise_grid(&search, RATIO_POINTS);
}

static double at_hurst(void *context, double hurst)
{
    likelihood *fit = context;
    double value = best_log_ratio(fit, hurst).value;
    if (fit->probe_count < MAX_PROBES)
        fit->probes[fit->probe_count++] = (hst_minimum){hurst, value};
    return value;
}

static double without_noise(void *context, double hurst)
{
    likelihood *fit = context;
    hst_fgn_spectrum_shape(hurst, fit->fourier.length, fit->signal);
    return at_log_ratio(fit, -INFINITY);
}

/* The root of the likelihood-ratio statistic, which is close to linear on each side. */
static double deviation(hst_minimum best, double value)
{
    return sqrt(fmax(0, value - best.value));
}

/* How far the interval reaches from the best H, on the side whose sign is given. Each round draws
 * a line from the furthest probe that is inside it to the next one out, and probes the crossing. */
static double reach(likelihood *fit, hst_minimum best, double side)
{
    for (int round = 0;; round++) {
        hst_minimum inside = best;
        hst_minimum outside = {side * INFINITY, INFINITY};
        for (int i = 0; i < fit->probe_count; i++)
            if (side * fit->probes[i].x > side * inside.x &&
                deviation(best, fit->probes[i].value) <= DEVIATIONS)
                inside = fit->probes[i];
        for (int i = 0; i < fit->probe_count; i++)
            if (side * fit->probes[i].x > side * inside.x &&
                side * fit->probes[i].x < side * outside.x)
                outside = fit->probes[i];
        if (isinf(outside.x))
            return fabs(inside.x - best.x);
        double near = deviation(best, inside.value);
        double share = (DEVIATIONS - near) / (deviation(best, outside.value) - near);
        double crossing = inside.x + share * (outside.x - inside.x);
        if (round == REACH_ROUNDS)
            return fabs(crossing - best.x);
        at_hurst(fit, crossing);
    }
}

/* The periodogram, and its mean under the model, with the leak. */
static void draw(const likelihood *fit, double level, double ratio, hst_estimate_curve *curve)
{
    const hst_prepared *sample = fit->sample;
    double length = (double)sample->length;
    double *fitted = fit->weights;
    for (int64_t j = 0; j < sample->frequencies; j++) {
        /* The nearest of the sine transform's frequencies. */
        int64_t k = llround(2 * (double)(j + 1) * (length + 1) / length) - 1;
        k = k < sample->length ? k : sample->length - 1;
        double leak = sample->options.increments ? (2 - fit->noise[k]) / length : 0;
        fitted[j] = level * (fit->signal[k] + ratio * (fit->noise[k] + leak));
    }
    hst_curve_of_spectrum(sample, sample->power, fitted, curve);
}

static hst_series_status estimate(const hst_prepared *sample, void *tables,
                                  hst_estimate_result *result, hst_estimate_curve *curve)
{
    likelihood *fit = tables;
    fit->probe_count = 0;
    transform(fit);
    hst_search search = {at_hurst, fit, HST_MIN_HURST, HST_MAX_HURST, .tolerance = 1e-5};
    hst_minimum best = hst_minimise_grid(&search, HURST_POINTS);
    /* White noise fits every H, with a faint enough signal, so the simplest account is given. */
    bool is_white = !sample->options.increments && deviation(best, at_hurst(fit, 0.5)) < DEVIATIONS;
    if (is_white) {
        search.function = without_noise;
        best.x = hst_minimise_from(&search, 0.5, 0.05).x;
    }
    double below = reach(fit, best, -1);
    result->se = fmax(below, reach(fit, best, 1)) / DEVIATIONS;
    result->d = best.x - 0.5;
    result->at_bound = best.x == search.lower || best.x == search.upper;

    double log_ratio = best_log_ratio(fit, best.x).x;
    double ratio = is_white || log_ratio == MIN_LOG_RATIO ? 0 : exp(log_ratio);
    double level = 0;
    deviance(fit, ratio, &level);
    result->noise = sample->unit * sqrt(level * ratio);
    if (curve)
        draw(fit, level, ratio, curve);
    return HST_SERIES_OK;
}

const hst_method hst_method_whittle_noise = {"whittle-noise", 1,        create,
                                             destroy,         estimate, .assumes_noise = true};
