/* Whittle's fit of fGn to a series' values or increments, and the test of whether it holds.
 *
 * If fGn fits, the ratios R of the periodogram to the fitted spectrum are independent, with a mean
 * and a variance of 1. That is tested against a further term b a[j] in the log spectrum, where a
 * has been cleared of a constant and of the score of H. The terms are cos(k w), which short-run
 * dynamics add at lag k, and a slope in log w over the low frequencies, which a wrong memory
 * leaves. The statistic is the root of the likelihood ratio. Lagrange's multiplier, which takes no
 * search, stands in for it where that is small or huge.
 *
 * A false rejection trades Whittle's estimate for one with three times the error, and over ten
 * times near H = 0, where leakage also thickens the statistic's tail. Near H = 1 the other
 * estimate may leave the range. So the limit is higher at both ends. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_FGN_FIT_H
#define HST_ESTIMATE_MEMORY_PORTABLE_FGN_FIT_H

#include "estimate/memory/portable/fitter.h"
#include "estimate/memory/portable/whittle.h"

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

enum { HST_TESTED_LAGS = 3, HST_FIT_TABLES = 2 + HST_TESTED_LAGS };
/* True fGn passes the first about one time in twenty, and the second all but never. */
#define HST_SUSPECT_MISFIT 2.0
#define HST_GROSS_MISFIT 6.5

typedef struct hst_fgn_fit {
    hst_fitter fitter;
    hst_estimate_result result; /* the rest is known only if its status is HST_SERIES_OK */
    double misfit;              /* the test's statistic, in standard deviations */
    bool is_overdifferenced;    /* H is at 0, or would be but for leakage */
    GLOBAL double *ratios;      /* the periodogram over the fitted spectrum */
    double level;
    GLOBAL double *weights; /* the periodogram times these is the ratios times that level */
    GLOBAL double *scores;
    /* Tables, for the length that the first has: */
    hst_whittle whittle;
    GLOBAL double *ramp;      /* cot(w / 2) */
    GLOBAL double *log_sines; /* log sin(w / 2), less their mean */
    GLOBAL double *cosines;   /* cos(k w), for each tested lag */
} hst_fgn_fit;

/* Gives it room and tables for its fitter's length. False if memory runs out. */
TEAM_HOOK bool hst_fgn_fit_resize(hst_fgn_fit *fit);

/* Starts that. For each frequency, `room` has 3 values and `tables` has HST_FIT_TABLES. */
TEAM_INLINE void hst_fgn_fit_place(hst_fgn_fit *fit, GLOBAL double *room, GLOBAL double *tables)
{
    int64_t count = fit->fitter.sample.frequencies;
    fit->whittle.team = fit->fitter.sample.team;
    fit->whittle.length = fit->fitter.sample.length;
    fit->ratios = room;
    fit->scores = room + count;
    fit->weights = room + 2 * count;
    fit->ramp = tables;
    fit->log_sines = tables + count;
    fit->cosines = tables + 2 * count;
}

TEAM_CALL void hst_fgn_fit_fill(const hst_fgn_fit *fit)
{
    const hst_prepared *sample = &fit->fitter.sample;
    int64_t count = sample->frequencies;
    EACH(j, count) {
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
    hst_centre(sample->team, fit->log_sines, count, fit->log_sines);
}

TEAM_INLINE bool hst_fgn_fit_holds(const hst_fgn_fit *fit)
{
    return fit->result.status == HST_SERIES_OK && !fit->result.at_bound && !fit->result.poor_fit;
}

/* The transform joins a series' end to its start, and the false step there leaks into every term.
 * In over-differenced noise that is a real constant, which is fitted and taken off. */
TEAM_INLINE void take_ratios(hst_fgn_fit *fit)
{
    const hst_prepared *sample = &fit->fitter.sample;
    hst_team team = sample->team;
    GLOBAL const hst_complex *terms = sample->fourier.terms + 1;
    GLOBAL const double *weights = fit->weights;
    GLOBAL double *ratios = fit->ratios;
    int64_t count = sample->frequencies;
    double leaks[2] = {0};
    EACH_BATCH(count) {
        EACH_ROUND(j) {
            double weight = weights[j];
            double product = weight * terms[j].re;
            leaks[0] += ROUND_COUNTS ? product : 0;
            leaks[1] += ROUND_COUNTS ? weight : 0;
        }
    }
    team_totals(team, leaks, 2);
    double leak = leaks[0] / leaks[1];
    GLOBAL double *unscaled = team_fast_room(team, ratios, count);
    team_sums sums;
    TEAM_FILL_AND(TEAM_SUM, sums, team, unscaled, j, count,
                  weights[j] * hst_squared_size(terms[j].re - leak, terms[j].im));
    fit->level = sums.sum / (double)count;
    double factor = 1 / fit->level;
    TEAM_FILL(team, ratios, j, count, unscaled[j] * factor);
}

/* -2 log likelihood a value, up to a constant, without the leak from the series' ends. It reads the
 * transform, so nothing may have run the fitter's since the fit.
 *
 * In persistent values the leak is that of a ramp, which is imaginary. Without it H would move a
 * little, and the last term is what that gains. */
TEAM_CALL double hst_fgn_fit_deviance(const hst_fgn_fit *fit)
{
    const hst_prepared *sample = &fit->fitter.sample;
    GLOBAL const hst_complex *terms = sample->fourier.terms + 1;
    double count = (double)sample->frequencies;
    double ramp_sums[2] = {0};
    GLOBAL const double *weights = fit->weights;
    GLOBAL const double *ramp = fit->ramp;
    EACH_BATCH(sample->options.increments ? 0 : sample->frequencies) {
        EACH_ROUND(j) {
            double with_ramp = weights[j] * ramp[j] * terms[j].im;
            double square = weights[j] * ramp[j] * ramp[j];
            ramp_sums[0] += ROUND_COUNTS ? with_ramp : 0;
            ramp_sums[1] += ROUND_COUNTS ? square : 0;
        }
    }
    team_totals(sample->team, ramp_sums, 2);
    double slope = sample->options.increments ? 0 : ramp_sums[0] / ramp_sums[1];
    double mean_score = team_sum(sample->team, fit->scores, sample->frequencies) / count;
    double sums[3] = {0};
    EACH_BATCH(sample->frequencies) {
        EACH_ROUND(j) {
            double leak = slope * ramp[j];
            double power =
                fit->level * fit->ratios[j] + weights[j] * leak * (leak - 2 * terms[j].im);
            double score = fit->scores[j] - mean_score;
            sums[0] += ROUND_COUNTS ? power : 0;
            sums[1] += ROUND_COUNTS ? power * score : 0;
            sums[2] += ROUND_COUNTS ? score * score : 0;
        }
    }
    team_totals(sample->team, sums, 3);
    double level = sums[0] / count;
    double gain = fit->result.at_bound ? 0 : sums[1] * sums[1] / (level * level * sums[2]);
    return log(level / (double)sample->length) - fmin(gain, MAX_GAIN) / (double)sample->length;
}

/* Over all the frequencies, of the score less its mean. */
typedef struct score_sums {
    double mean;
    double squares;
    double with_ratios;
} score_sums;

/* The products with the score and the ratios that each term's test starts from. */
TEAM_INLINE void multiply_terms_tested(const hst_fgn_fit *fit, score_sums *score,
                                       double sums[HST_TESTED_LAGS + 1][4])
{
    const hst_fitter *fitter = &fit->fitter;
    hst_team team = fitter->sample.team;
    int64_t count = fitter->sample.frequencies;
    GLOBAL const double *ratios = team_fast_copy(team, fit->ratios, count, 0);
    GLOBAL const double *scores = team_fast_copy(team, fit->scores, count, count);
    team_products(team, scores, ratios, ratios, count, sums[0]);
    score->mean = sums[0][0] / (double)count;
    score->squares = sums[0][1] - sums[0][0] * score->mean;
    score->with_ratios = sums[0][2] - sums[0][0];
    for (int term = 0; term <= HST_TESTED_LAGS; term++) {
        bool is_slope = term == HST_TESTED_LAGS;
        team_products(team, is_slope ? fitter->low_logs : fit->cosines + term * count, scores,
                      ratios, is_slope ? fitter->low_frequencies : count, sums[term]);
    }
}

/* Maximising over b is local Whittle's problem, with the cleared term for the logarithms. */
TEAM_INLINE double likelihood_ratio(const hst_fgn_fit *fit, GLOBAL const double *cleared)
{
    hst_team team = fit->fitter.sample.team;
    int64_t count = fit->fitter.sample.frequencies;
    double half_b = hst_local_whittle(team, fit->ratios, cleared, count, 0, -MAX_TERM, MAX_TERM);
    double sum = hst_tilted_sum(team, fit->ratios, cleared, count, half_b);
    return fmax(0.0, -2 * (double)count * log(sum / (double)count));
}

/* For a term that is 0 after the first `count` frequencies. */
TEAM_INLINE double misfit_of(const hst_fgn_fit *fit, score_sums score, const double sums[4],
                             GLOBAL const double *term, int64_t count, double handicap)
{
    int64_t all = fit->fitter.sample.frequencies;
    GLOBAL const double *scores = fit->scores;
    double total = sums[0];
    double mean = total / (double)all;
    double with_score = sums[2] - total * score.mean;
    double slope = with_score / score.squares;
    double squares = sums[1] - slope * with_score - total * mean;
    double multiplier = fabs(sums[3] - total - slope * score.with_ratios) / sqrt(squares);
    if (multiplier < SMALL_MULTIPLIER + handicap || multiplier > HUGE_MULTIPLIER)
        return multiplier;
    GLOBAL double *cleared = fit->fitter.scratch;
    TEAM_FILL(fit->fitter.sample.team, cleared, j, all,
              (j < count ? term[j] : 0) - mean - slope * (scores[j] - score.mean));
    return sqrt(likelihood_ratio(fit, cleared));
}

TEAM_INLINE void test_fit(hst_fgn_fit *fit, double hurst)
{
    hst_fitter *fitter = &fit->fitter;
    int64_t count = fitter->sample.frequencies;
    int64_t low = fitter->low_frequencies;
    score_sums score;
    double sums[HST_TESTED_LAGS + 1][4];
    multiply_terms_tested(fit, &score, sums);
    double misfit = 0;
    for (int term = 0; term <= HST_TESTED_LAGS && misfit < HST_GROSS_MISFIT; term++) {
        bool is_slope = term == HST_TESTED_LAGS;
        double handicap = term > 0 ? HANDICAP_OF_OTHER_TERMS : 0;
        double size = misfit_of(fit, score, sums[term],
                                is_slope ? fitter->low_logs : fit->cosines + term * count,
                                is_slope ? low : count, handicap);
        if (size > HST_SUSPECT_MISFIT)
            size /= sqrt(hst_fitter_inflation(fitter, is_slope ? low : 0));
        misfit = term > 0 ? fmax(misfit, size - handicap) : size;
    }
    fit->misfit = misfit;
    double rise = fmax(0.0, 1 - hurst / LIMIT_RISES_BELOW);
    double limit = LIMIT + (LIMIT_AT_ZERO - LIMIT) * rise;
    fit->result.poor_fit = fit->misfit > (hurst > NEAR_ONE ? LIMIT_NEAR_ONE : limit);
    /* In differenced white noise, only the leak keeps H off its bound. */
    double pull_down = score.with_ratios / sqrt(score.squares);
    fit->is_overdifferenced = fit->result.at_bound ? hurst < 0.5 && !fit->result.poor_fit
                                                   : pull_down > HST_SUSPECT_MISFIT &&
                                                         pull_down * fit->result.se > hurst / 2;
    fit->result.poor_fit |= fit->is_overdifferenced;
}

/* Fits and tests a series. */
TEAM_CALL void hst_fgn_fit_run(hst_fgn_fit *fit, const hst_series *series)
{
    hst_fitter *fitter = &fit->fitter;
    fit->result.status = hst_fitter_load(fitter, series);
    if (fit->result.status == HST_SERIES_OK && fit->whittle.length != fitter->sample.length &&
        !hst_fgn_fit_resize(fit))
        fit->result.status = HST_SERIES_TOO_SHORT;
    if (fit->result.status != HST_SERIES_OK)
        return;
    fit->result = hst_fitter_result(fitter);
    double node = hst_whittle_estimate(&fit->whittle, fitter->sample.power, &fit->result);
    hst_whittle_weights(&fit->whittle, node, fit->weights, fit->scores);
    take_ratios(fit);
    test_fit(fit, fit->result.d + 0.5);
}

#endif
