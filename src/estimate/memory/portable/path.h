/* A series is a path if its memory is over 1/2. An estimate at low frequencies cannot tell fGn with
 * H = 0.95 from fBm with H = 0.05, whose aliasing pulls it under 1/2; but the two spectra differ
 * much elsewhere. So the likelihood of fBm is set against the best of three noises: fGn,
 * ARFIMA(0, d, 0) and AR(1). A very rough path also has the spectrum of any slow level under much
 * noise, such as absolute returns, so it must fit in other ways too. Most series are so plainly one
 * or the other that they are fitted only once. scripts/estimator_accuracy.py counts the mistakes.
 */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_PATH_H
#define HST_ESTIMATE_MEMORY_PORTABLE_PATH_H

#include "estimate/memory/portable/band.h"
#include "estimate/memory/portable/rivals.h"

enum { SHORT_LENGTH = 850 };    /* past this, the margin that a noise must win by starts to grow */
enum { TELLING_LENGTH = 1000 }; /* from here, the values of a path seldom fit fGn well */
/* The first autocorrelation of fGn stays under this, even for H near 1. */
#define PATH_CORRELATION 0.95
/* In twice the log likelihood: what either side must win by, and what a noise must on a long
 * series, where few are that close. AR(1) near a unit root beats a true walk by up to the last. */
#define MARGIN 4.0
#define LONG_MARGIN 10.0
#define UNIT_ROOT_HANDICAP 10.0
/* Where only ARFIMA stands against the path. */
#define CONTESTED_MARGIN 18.0
/* n (1 - phi) of a random walk passes this once in 100 (Dickey and Fuller). */
#define NO_UNIT_ROOT 20.0
/* In standard errors. */
#define CLEAR 2.0
#define SURE 4.0
/* Values of H. Under the first, a path is all but white noise about a level. */
#define ROUGHEST 0.035
#define VERY_ROUGH 0.075
#define ROUGH 0.3
/* The skewness that a very rough path may show, and a rough one. Absolute returns have 0.8. */
#define SLIGHT_SKEW 0.35
#define STRONG_SKEW 1.0
/* The weight of the latest value in a series' recent level. */
#define LEVEL_WEIGHT 0.2
enum { LEVEL_STEPS = 176 }; /* after which its start is lost in rounding */

typedef struct hst_side {
    hst_fgn_fit *fit;   /* to the values or to the increments, whichever was chosen */
    hst_fgn_fit *other; /* the one that was made but not chosen, or NULL */
    bool is_ambiguous;  /* then `fit` is that of the values */
} hst_side;

TEAM_INLINE hst_side hst_side_of(hst_fgn_fit *fit, hst_fgn_fit *other, bool is_ambiguous)
{
    hst_side side = {fit, other, is_ambiguous};
    return side;
}

typedef enum verdict { NOISE, PATH, AMBIGUOUS } verdict;

/* How many standard errors the memory of the values lies above 1/2. */
TEAM_INLINE double distance_from_half(hst_fgn_fit *values)
{
    hst_estimate_result low;
    hst_estimate_locally(values, 0, &low);
    return (low.d - 0.5) / low.se / sqrt(hst_fitter_inflation(&values->fitter, low.bandwidth));
}

/* Over two values, by how much their squared steps pass what a path's may be beside their
 * deviations. */
TEAM_INLINE double excess_steps(GLOBAL const double *x, double mean)
{
    return hst_squared_size(x[1] - x[0], x[2] - x[1]) -
           2 * (1 - PATH_CORRELATION) * hst_squared_size(x[0] - mean, x[1] - mean);
}

TEAM_INLINE bool is_persistent(hst_team team, const hst_series *series)
{
    GLOBAL const double *values = series->values;
    double mean = series->mean;
    double excess;
    TEAM_TOTAL(excess, team, pair, (series->count - 1) / 2, excess_steps(values + 2 * pair, mean));
    return excess < 0;
}

/* Of the values about their recent level. */
TEAM_INLINE double skewness(const hst_prepared *sample)
{
    GLOBAL const double *values = sample->values;
    int64_t from;
    int64_t to;
    team_share(sample->team, sample->length - 1, LEVEL_STEPS, &from, &to);
    int64_t t = from < to ? hst_max(0, from - LEVEL_STEPS) : to;
    double level = values[t];
    double moments[3] = {0};
    for (; t < from; t++)
        level += LEVEL_WEIGHT * (values[t + 1] - level);
    for (; t < to; t++) {
        double surprise = values[t + 1] - level;
        level += LEVEL_WEIGHT * surprise;
        moments[0] += surprise;
        moments[1] += surprise * surprise;
        moments[2] += surprise * surprise * surprise;
    }
    team_totals(sample->team, moments, 3);
    double count = (double)(sample->length - 1);
    double mean = moments[0] / count;
    double variance = moments[1] / count - mean * mean;
    return (moments[2] / count - mean * (3 * variance + mean * mean)) / (variance * sqrt(variance));
}

TEAM_INLINE bool is_too_skewed(const hst_prepared *values, double path_hurst)
{
    double chance = 3 * sqrt(6 / (double)values->length);
    double limit = path_hurst < VERY_ROUGH ? SLIGHT_SKEW : STRONG_SKEW;
    return path_hurst < ROUGH && fabs(skewness(values)) > fmax(limit, chance);
}

TEAM_INLINE bool is_white(const hst_fgn_fit *fit)
{
    return hst_fgn_fit_holds(fit) && fabs(fit->result.d) < CLEAR * fit->result.se;
}

/* Twice the log likelihood of fBm less that of the best noise. Each spectrum's geometric mean is
 * taken at the Fourier frequencies, where the gains of a difference multiply to n. */
TEAM_INLINE double odds_of_path(const hst_fgn_fit fits[2], hst_ar_rival ar)
{
    double count = (double)fits[1].result.n;
    double handicap = UNIT_ROOT_HANDICAP * pow(ar.coefficient, 4.0) / count;
    double noise = fmin(hst_fgn_fit_deviance(&fits[0]),
                        fmin(hst_rival_arfima(&fits[0]).deviance, ar.deviance + handicap));
    return count * (noise - hst_fgn_fit_deviance(&fits[1])) + 2 * log(count);
}

/* What a noise must win by: on a long series, the more the better the path passes its tests. */
TEAM_INLINE double noise_margin(const hst_fgn_fit fits[2])
{
    double margin = LONG_MARGIN;
    if (fits[0].misfit > HST_SUSPECT_MISFIT && fits[1].result.d + 0.5 > ROUGHEST)
        margin = (fits[0].result.poor_fit ? CONTESTED_MARGIN : LONG_MARGIN) +
                 LONG_MARGIN * fmax(0.0, 2 - fits[1].misfit / CLEAR);
    double share = fmin(1.0, fmax(0.0, (double)(fits[0].result.n - SHORT_LENGTH) / TELLING_LENGTH));
    return MARGIN + share * (margin - MARGIN);
}

TEAM_CALL verdict weigh_both(hst_fgn_fit fits[2])
{
    double distance = distance_from_half(&fits[0]);
    double hurst = fits[1].result.d + 0.5;
    if (is_too_skewed(&fits[0].fitter.sample, hurst))
        return distance < SURE ? NOISE : AMBIGUOUS;
    hst_ar_rival ar = hst_rival_ar(&fits[0]);
    double length = (double)fits[0].result.n;
    bool reverts = fabs(ar.memory_score) < CLEAR && length * (1 - ar.coefficient) > NO_UNIT_ROOT;
    bool is_walk = is_white(&fits[1]) && !reverts;
    if (length < TELLING_LENGTH && is_white(&fits[0]) != is_walk)
        return is_walk ? PATH : NOISE;
    /* The removal of the leak hides some of the memory from the likelihoods. */
    double odds = odds_of_path(fits, ar) + 2 * fmax(-SURE, fmin(distance, CLEAR));
    if (odds < -noise_margin(fits)) {
        if (distance < CLEAR || hst_fgn_fit_holds(&fits[0]) || fabs(ar.memory_score) < CLEAR)
            return NOISE;
        return distance > SURE ? PATH : AMBIGUOUS;
    }
    if (hurst < ROUGHEST)
        return distance < -SURE && odds < 0 ? NOISE : AMBIGUOUS;
    if (reverts && odds < MARGIN + UNIT_ROOT_HANDICAP)
        return AMBIGUOUS;
    if (hst_fgn_fit_holds(&fits[1]))
        return odds > MARGIN || distance > SURE ? PATH : AMBIGUOUS;
    if (distance > (odds > MARGIN ? CLEAR : SURE))
        return PATH;
    return distance < -CLEAR ? NOISE : AMBIGUOUS;
}

TEAM_INLINE bool is_plainly_path(const hst_fgn_fit *increments)
{
    return increments->result.d > 0 ||
           (hst_fgn_fit_holds(increments) && increments->result.d + 0.5 > ROUGH);
}

TEAM_INLINE bool is_plainly_noise(const hst_fgn_fit *values)
{
    bool fits_well = values->result.n >= TELLING_LENGTH && hst_fgn_fit_holds(values) &&
                     values->misfit < HST_SUSPECT_MISFIT;
    return !hst_fitter_memory_exceeds(&values->fitter,
                                      fits_well ? HST_MARK_HALF : HST_MARK_QUARTER);
}

/* Runs one or both of `fits`, of the values and of the increments. */
TEAM_CALL hst_side hst_path_find(hst_fgn_fit fits[2], const hst_series *series)
{
    bool has_increments = series->count > HST_ESTIMATE_MIN_VALUES;
    bool starts_as_path = has_increments && is_persistent(fits->fitter.sample.team, series);
    hst_fgn_fit *first = &fits[starts_as_path];
    hst_fgn_fit *second = &fits[!starts_as_path];
    hst_fgn_fit_run(first, series);
    if (first->result.status != HST_SERIES_OK || !has_increments ||
        (starts_as_path ? is_plainly_path(first) : is_plainly_noise(first)))
        return hst_side_of(first, NULL, false);
    hst_fgn_fit_run(second, series);
    if (second->result.status == HST_SERIES_OK) {
        verdict found = weigh_both(fits);
        return hst_side_of(&fits[found == PATH], &fits[found != PATH], found == AMBIGUOUS);
    }
    bool is_path = !starts_as_path && hst_fitter_memory_exceeds(&first->fitter, HST_MARK_HALF);
    return hst_side_of(is_path ? second : first, NULL, false);
}

#endif
