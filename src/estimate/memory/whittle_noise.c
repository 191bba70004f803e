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
 * likelihood-ratio interval, over 1.96.
 *
 * That takes some 600 values of the likelihood, so its sums run over the nodes of octaves.h. */
#include "base/error.h"
#include "base/memory.h"
#include "estimate/memory/curve.h"
#include "estimate/memory/noise_sums.h"
#include "estimate/memory/portable/fgn_spectrum.h"
#include "numeric/minimise.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { HURST_POINTS = 12, RATIO_POINTS = 11, REACH_ROUNDS = 3, MAX_PROBES = 256 };
enum { WIDEST_VECTOR = 8 };
#define MIN_LOG_RATIO (-16.0)
#define MAX_LOG_RATIO 24.0
#define DEVIATIONS 1.96

typedef struct likelihood {
    const hst_prepared *sample;
    const hst_noise_sums *sums;
    hst_fourier fourier; /* of length 2 (n + 1) */
    double *constant;    /* the transform of a series of ones, at each k from 1 to n */
    double *work;        /* as long as the transform */
    hst_octaves octaves;
    hst_noise_nodes nodes;
    int probe_count;
    hst_minimum probes[MAX_PROBES]; /* every H that has been tried */
} likelihood;

static void destroy(void *context)
{
    likelihood *fit = context;
    hst_fourier_free(&fit->fourier);
    free(fit->constant);
    free(fit);
}

/* The frequency with this index, in cycles a step. */
static double frequency_at(const hst_prepared *sample, double index)
{
    return (index + 1) / (2 * (double)(sample->length + 1));
}

static double noise_at(const hst_prepared *sample, double x)
{
    return sample->options.increments ? 4 * sin(M_PI * x) * sin(M_PI * x) : 1;
}

/* The nodes of no weight, of which there is at least one, are at w = pi. */
static void place_nodes(likelihood *fit)
{
    hst_noise_nodes *nodes = &fit->nodes;
    int64_t length = fit->sample->length;
    hst_octaves_start(length, &fit->octaves);
    nodes->count = (int)hst_round_up(fit->octaves.count + 1, WIDEST_VECTOR);
    for (int i = 0; i < nodes->count; i++) {
        double x = i < fit->octaves.count ? frequency_at(fit->sample, fit->octaves.places[i]) : 0.5;
        nodes->log_x[i] = log(x);
        nodes->log_rest[i] = log1p(-x);
        nodes->from_middle[i] = (x - 0.5) * (x - 0.5);
        nodes->sine_squares[i] = sin(M_PI * x) * sin(M_PI * x);
        nodes->noise[i] = noise_at(fit->sample, x);
    }
    for (int64_t k = 0; k < length; k++) {
        fit->constant[k] = k % 2 ? 0 : 1 / tan(M_PI * frequency_at(fit->sample, (double)k));
        fit->work[k] = 1;
        fit->work[length + k] = fit->constant[k] * fit->constant[k];
    }
    hst_octaves_reduce(&fit->octaves, fit->work, nodes->ones);
    hst_octaves_reduce(&fit->octaves, fit->work + length, nodes->constant_squares);
}

static hst_status create(const hst_prepared *sample, void **made, hst_error *error)
{
    int64_t room = sample->length + 1;
    likelihood *fit = *made = calloc(1, sizeof *fit);
    if (fit)
        fit->constant = hst_allocate(room, 3 * sizeof(double));
    if (!fit || !fit->constant)
        return HST_FAIL_MEMORY(error, "the estimator's tables");
    fit->sample = sample;
    fit->sums = hst_noise_sums_pick();
    fit->work = fit->constant + room;
    place_nodes(fit);
    return hst_fourier_create(2 * room, room, &fit->fourier, error);
}

static void transform(likelihood *fit)
{
    int64_t length = fit->sample->length;
    double *work = fit->work;
    memset(work, 0, (size_t)fit->fourier.length * sizeof *work);
    memcpy(work + 1, fit->sample->values, (size_t)length * sizeof *work);
    const hst_complex *terms = hst_fourier_run(&fit->fourier, work) + 1;
    double scale = -sqrt(2 / (double)(length + 1));
    for (int64_t k = 0; k < length; k++) {
        double term = scale * terms[k].im;
        work[k] = term * term;
        work[length + k] = term * fit->constant[k];
    }
    hst_octaves_reduce(&fit->octaves, work, fit->nodes.squares);
    hst_octaves_reduce(&fit->octaves, work + length, fit->nodes.products);
}

/* With a geometric mean of 1 over the frequencies and pi. */
static void set_signal(likelihood *fit, double hurst)
{
    hst_noise_nodes *nodes = &fit->nodes;
    double series[HST_ALIAS_TERMS];
    hst_alias_series(2 * hurst + 1, series);
    fit->sums->fill_signal(nodes, 2 * hurst + 1, series, HST_ALIAS_TERMS);
    double logs = fit->sums->totals(nodes, 0).logs + log(nodes->signal[nodes->count - 1]);
    double factor = exp(-logs / (double)(fit->sample->length + 1));
    for (int i = 0; i < nodes->count; i++)
        nodes->signal[i] *= factor;
}

/* -2 log likelihood, with the multiple of the spectrum that fits best as `level`. */
static double deviance(const likelihood *fit, double ratio, double *level)
{
    hst_noise_totals totals = fit->sums->totals(&fit->nodes, ratio);
    double freedom = (double)(fit->sample->length - 1);
    *level =
        (totals.squares - totals.products * totals.products / totals.constant_squares) / freedom;
    return freedom * log(*level) + log(totals.constant_squares) + totals.logs;
}

static double at_log_ratio(void *context, double log_ratio)
{
    double level = 0;
    return deviance(context, exp(log_ratio), &level);
}

static hst_minimum best_log_ratio(likelihood *fit, double hurst)
{
    set_signal(fit, hurst);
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
    set_signal(fit, hurst);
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
static void draw(const likelihood *fit, double hurst, double level, double ratio,
                 hst_estimate_curve *curve)
{
    const hst_prepared *sample = fit->sample;
    double length = (double)sample->length;
    double *signal = fit->work;
    double *fitted = signal + sample->length + 1;
    hst_fgn_spectrum_shape(sample->team, hurst, fit->fourier.length, signal);
    for (int64_t j = 0; j < sample->frequencies; j++) {
        /* The nearest of the sine transform's frequencies. */
        int64_t k = llround(2 * (double)(j + 1) * (length + 1) / length) - 1;
        k = k < sample->length ? k : sample->length - 1;
        double noise = noise_at(sample, frequency_at(sample, (double)k));
        double leak = sample->options.increments ? (2 - noise) / length : 0;
        fitted[j] = level * (signal[k] + ratio * (noise + leak));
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
        draw(fit, best.x, level, ratio, curve);
    return HST_SERIES_OK;
}

const hst_method hst_method_whittle_noise = {"whittle-noise", 1,        create,
                                             destroy,         estimate, .assumes_noise = true};
