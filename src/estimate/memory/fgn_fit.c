/* If fGn fits, the ratios R of the periodogram to the fitted spectrum are independent, with a mean
 * and a variance of 1. That is tested against a further term b a[j] in the log spectrum, where a
 * has been cleared of a constant and of the score of H. The terms are cos(k w), which short-run
 * dynamics add at lag k, and a slope in log w over the low frequencies, which a wrong memory
 * leaves. The statistic is the root of the likelihood ratio. Lagrange's multiplier, which takes no
 * search, stands in for it where that is small or huge.
 *
 * A false rejection trades Whittle's estimate for one with three times the error, and over ten
 * times near H = 0, where leakage also thickens the statistic's tail. Near H = 1 the other
 * estimate may leave the range. So the limit is higher at both ends. */
#include "estimate/memory/fgn_fit.h"

#include "base/error.h"
#include "base/memory.h"
#include "estimate/memory/line.h"
#include "estimate/memory/local_whittle.h"
#include "estimate/memory/whittle.h"

#include <math.h>
#include <stdlib.h>

/* In standard deviations. The first lag is by far the likeliest departure. */
#define LIMIT 2.75
#define LIMIT_AT_ZERO 6.4
#define LIMIT_RISES_BELOW 0.35
#define LIMIT_NEAR_ONE 4.3
#define NEAR_ONE 0.88
#define HANDICAP_OF_OTHER_TERMS 0.7
#define SMALL_MULTIPLIER 1.9
#define HUGE_MULTIPLIER 30.0
#define MAX_TERM 4.0
/* Past this, the gain in likelihood from one step of Newton's method is not to be trusted. */
#define MAX_GAIN 9.0

hst_fgn_fit hst_fgn_fit_start(bool increments)
{
    const hst_estimate_options options = {0};
    return (hst_fgn_fit){.fitter = hst_fitter_start(&options, HST_ESTIMATOR_WHITTLE, increments)};
}

void hst_fgn_fit_free(hst_fgn_fit *fit)
{
    hst_fitter_free(&fit->fitter);
    free(fit->ratios);
}

static hst_status make_tables(hst_fgn_fit *fit, hst_error *error)
{
    const hst_prepared *sample = &fit->fitter.sample;
    int64_t count = sample->frequencies;
    free(fit->ratios);
    fit->length = 0;
    fit->ratios = hst_allocate(count, (5 + HST_TESTED_LAGS) * sizeof(double));
    if (!fit->ratios)
        return HST_FAIL_MEMORY(error, "the test of a fit");
    fit->length = sample->length;
    fit->scores = fit->ratios + count;
    fit->weights = fit->scores + count;
    fit->ramp = fit->weights + count;
    fit->log_sines = fit->ramp + count;
    fit->cosines = fit->log_sines + count;
    for (int64_t j = 0; j < count; j++) {
        double half_angle = M_PI * (double)(j + 1) / (double)sample->length;
        double cotangent = fit->ramp[j] = 1 / tan(half_angle);
        double first = 1 - 2 / (1 + cotangent * cotangent);
        double before = 1;
        fit->log_sines[j] = log(sin(half_angle));
        fit->cosines[j] = first;
        for (int64_t lag = 1; lag < HST_TESTED_LAGS; lag++) {
            double latest = fit->cosines[(lag - 1) * count + j];
            fit->cosines[lag * count + j] = 2 * first * latest - before;
            before = latest;
        }
    }
    double mean = hst_mean_of(fit->log_sines, count);
    for (int64_t j = 0; j < count; j++)
        fit->log_sines[j] -= mean;
    return HST_OK;
}

/* The transform joins a series' end to its start, and the false step there leaks into every term.
 * In over-differenced noise that is a real constant, which is fitted and taken off. */
static void take_ratios(hst_fgn_fit *fit)
{
    const hst_prepared *sample = &fit->fitter.sample;
    const hst_sums *sums = sample->sums;
    const hst_complex *restrict terms = sample->fourier.terms + 1;
    const double *restrict weights = fit->weights;
    double *restrict ratios = fit->ratios;
    int64_t count = sample->frequencies;
    for (int64_t j = 0; j < count; j++)
        ratios[j] = terms[j].re;
    double leak = sums->dot(ratios, weights, count) / sums->sum(weights, count);
    for (int64_t j = 0; j < count; j++)
        ratios[j] =
            weights[j] * ((ratios[j] - leak) * (ratios[j] - leak) + terms[j].im * terms[j].im);
    fit->level = sums->sum(ratios, count) / (double)count;
    double factor = 1 / fit->level;
    for (int64_t j = 0; j < count; j++)
        ratios[j] *= factor;
}

/* In persistent values the leak is that of a ramp, which is imaginary. Without it H would move a
 * little, and the last term is what that gains. */
double hst_fgn_fit_deviance(const hst_fgn_fit *fit)
{
    const hst_prepared *sample = &fit->fitter.sample;
    const hst_complex *terms = sample->fourier.terms + 1;
    double count = (double)sample->frequencies;
    double with_ramp = 0;
    double ramp_squares = 0;
    for (int64_t j = 0; j < sample->frequencies; j++) {
        with_ramp += fit->weights[j] * fit->ramp[j] * terms[j].im;
        ramp_squares += fit->weights[j] * fit->ramp[j] * fit->ramp[j];
    }
    double slope = sample->options.increments ? 0 : with_ramp / ramp_squares;
    double mean_score = sample->sums->sum(fit->scores, sample->frequencies) / count;
    double total = 0;
    double with_score = 0;
    double score_squares = 0;
    for (int64_t j = 0; j < sample->frequencies; j++) {
        double leak = slope * fit->ramp[j];
        double power =
            fit->level * fit->ratios[j] + fit->weights[j] * leak * (leak - 2 * terms[j].im);
        total += power;
        with_score += power * (fit->scores[j] - mean_score);
        score_squares += (fit->scores[j] - mean_score) * (fit->scores[j] - mean_score);
    }
    double level = total / count;
    double gain =
        fit->result.at_bound ? 0 : with_score * with_score / (level * level * score_squares);
    return log(level / (double)sample->length) - fmin(gain, MAX_GAIN) / (double)sample->length;
}

/* Over all the frequencies, of the score less its mean. */
typedef struct score_sums {
    double mean;
    double squares;
    double with_ratios;
} score_sums;

/* Maximising over b is local Whittle's problem, with the cleared term for the logarithms. */
static double likelihood_ratio(const hst_fgn_fit *fit, const double *cleared)
{
    int64_t count = fit->fitter.sample.frequencies;
    double half_b = hst_local_whittle(fit->ratios, cleared, count, 0, -MAX_TERM, MAX_TERM);
    double sum = 0;
    for (int64_t j = 0; j < count; j++)
        sum += fit->ratios[j] * exp(2 * half_b * cleared[j]);
    return fmax(0, -2 * (double)count * log(sum / (double)count));
}

/* For a term that is 0 after the first `count` frequencies. */
static double statistic(hst_fgn_fit *fit, score_sums score, const double *term, int64_t count,
                        double handicap)
{
    const hst_sums *sums = fit->fitter.sample.sums;
    int64_t all = fit->fitter.sample.frequencies;
    double total = sums->sum(term, count);
    double with_score = sums->dot(term, fit->scores, count) - total * score.mean;
    double slope = with_score / score.squares;
    double squares =
        sums->dot(term, term, count) - slope * with_score - total * total / (double)all;
    double multiplier =
        fabs(sums->dot(term, fit->ratios, count) - total - slope * score.with_ratios) /
        sqrt(squares);
    if (multiplier < SMALL_MULTIPLIER + handicap || multiplier > HUGE_MULTIPLIER)
        return multiplier;
    double *cleared = fit->fitter.scratch;
    for (int64_t j = 0; j < all; j++)
        cleared[j] =
            (j < count ? term[j] : 0) - total / (double)all - slope * (fit->scores[j] - score.mean);
    return sqrt(likelihood_ratio(fit, cleared));
}

static void test_fit(hst_fgn_fit *fit, double hurst)
{
    hst_fitter *fitter = &fit->fitter;
    const hst_sums *sums = fitter->sample.sums;
    int64_t count = fitter->sample.frequencies;
    int64_t low = fitter->low_frequencies;
    double total = sums->sum(fit->scores, count);
    score_sums score = {total / (double)count,
                        sums->dot(fit->scores, fit->scores, count) - total * total / (double)count,
                        sums->dot(fit->scores, fit->ratios, count) - total};
    double first = statistic(fit, score, fit->cosines, count, 0);
    double deviation = first > HST_SUSPECT_MISFIT ? sqrt(hst_fitter_inflation(fitter, 0)) : 1;
    fit->misfit = first / deviation;
    for (int64_t term = 1; term <= HST_TESTED_LAGS && fit->misfit < HST_GROSS_MISFIT; term++) {
        bool is_slope = term == HST_TESTED_LAGS;
        double size =
            statistic(fit, score, is_slope ? fitter->low_logs : fit->cosines + term * count,
                      is_slope ? low : count, HANDICAP_OF_OTHER_TERMS);
        if (size > HST_SUSPECT_MISFIT)
            size /= sqrt(hst_fitter_inflation(fitter, is_slope ? low : 0));
        fit->misfit = fmax(fit->misfit, size - HANDICAP_OF_OTHER_TERMS);
    }
    double rise = fmax(0, 1 - hurst / LIMIT_RISES_BELOW);
    double limit = LIMIT + (LIMIT_AT_ZERO - LIMIT) * rise;
    fit->result.poor_fit = fit->misfit > (hurst > NEAR_ONE ? LIMIT_NEAR_ONE : limit);
    /* In differenced white noise, only the leak keeps H off its bound. */
    double pull_down = score.with_ratios / sqrt(score.squares);
    fit->is_overdifferenced = fit->result.at_bound ? hurst < 0.5 && !fit->result.poor_fit
                                                   : pull_down > HST_SUSPECT_MISFIT &&
                                                         pull_down * fit->result.se > hurst / 2;
    fit->result.poor_fit |= fit->is_overdifferenced;
}

hst_status hst_fgn_fit_run(hst_fgn_fit *fit, const hst_series *series, hst_error *error)
{
    hst_fitter *fitter = &fit->fitter;
    HST_TRY(hst_fitter_load(fitter, series, &fit->result.status, error));
    if (fit->result.status != HST_SERIES_OK)
        return HST_OK;
    if (fit->length != fitter->sample.length)
        HST_TRY(make_tables(fit, error));
    fit->result = hst_fitter_estimate(fitter, NULL);
    double hurst = fit->result.d + 0.5;
    hst_whittle_weights(&fitter->sample, fitter->tables, hurst, fit->weights, fit->scores);
    take_ratios(fit);
    test_fit(fit, hurst);
    return HST_OK;
}
