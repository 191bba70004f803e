/* A series is a path if its memory is over 1/2. An estimate at low frequencies cannot tell fGn with
 * H = 0.95 from fBm with H = 0.05, whose aliasing pulls it under 1/2; but the two spectra differ
 * much elsewhere. So fGn is fitted to both the values and the increments, and the likelier fit
 * decides, unless it is plainly wrong; then the low frequencies do. Most
 * series are so plainly one or the other that they are fitted only once. */
#include "estimate/memory/choice.h"

#include "base/error.h"
#include "base/size.h"
#include "estimate/memory/cycle.h"
#include "estimate/memory/local_whittle.h"

#include <math.h>

enum {
    MAX_CYCLES = 16,
    MIN_BAND = 6,
    SHORT_SERIES = 1250,
    TELLING_LENGTH = 1000, /* from here, the values of a path seldom fit fGn well */
};
/* The first autocorrelation of fGn stays under this, even for H near 1. */
#define PATH_CORRELATION 0.95
/* In twice the log likelihood: the least that a path must win by, and a win that leaves no doubt.
 */
#define PATH_MARGIN 2.0
#define SURE_MARGIN 8.0
#define VERY_ROUGH 0.075
/* In standard deviations, the bend that a band may show and the distance from 1/2 that is clear. */
#define BEND_LIMIT 2.0
#define CLEAR_DISTANCE 2.0
/* With less of the variance than this, what cycles leave may be only the error of their fit. */
#define MIN_SHARE_LEFT 1e-7

/* The bias of local Whittle grows as the square of its band, so two fifths of a band that shows no
 * bend has a bias well under its error. */
void hst_estimate_locally(hst_fgn_fit *fit, hst_estimate_result *result, hst_estimate_curve *curve)
{
    hst_fitter *fitter = &fit->fitter;
    hst_prepared band = fitter->sample;
    int64_t narrowest = hst_max(MIN_BAND, (int64_t)cbrt((double)band.length));
    int64_t count = fitter->low_frequencies;
    for (; count > narrowest; count = hst_max(narrowest, count * 3 / 4)) {
        int64_t tested = hst_min(5 * count / 2, band.frequencies);
        double limit = BEND_LIMIT * sqrt(hst_fitter_inflation(fitter, tested));
        if (fabs(hst_local_whittle_bend(band.power, tested, fitter->scratch)) < limit)
            break;
    }
    band.frequencies = count;
    hst_centred_logs(count, 1, fitter->scratch);
    hst_method_lw.estimate(&band, fitter->scratch, result, curve);
    result->method = HST_ESTIMATOR_LW;
    result->bandwidth = count;
}

/* How many standard errors the memory of the values lies above 1/2. */
static double distance_from_half(hst_fgn_fit *fit)
{
    hst_estimate_result local;
    hst_estimate_locally(fit, &local, NULL);
    return (local.d + fit->result.increments - 0.5) / local.se /
           sqrt(hst_fitter_inflation(&fit->fitter, local.bandwidth));
}

static bool is_persistent(const hst_series *series)
{
    const hst_sums *sums = hst_sums_pick();
    const double *values = series->values;
    double mean = sums->sum(values, series->count) / (double)series->count;
    double deviations[2] = {0};
    double steps[2] = {0};
    for (int64_t t = 0; t + 2 < series->count; t += 2) {
        for (int i = 0; i < 2; i++) {
            deviations[i] += (values[t + i] - mean) * (values[t + i] - mean);
            steps[i] += (values[t + i + 1] - values[t + i]) * (values[t + i + 1] - values[t + i]);
        }
    }
    return steps[0] + steps[1] < 2 * (1 - PATH_CORRELATION) * (deviations[0] + deviations[1]);
}

/* Twice the log likelihood of fBm less that of fGn. Each spectrum's geometric mean is taken at the
 * Fourier frequencies, where the gains of a difference multiply to n. */
static double odds_of_path(const hst_fgn_fit fits[2])
{
    double count = (double)fits[1].result.n;
    return count * (hst_fgn_fit_deviance(&fits[0]) - hst_fgn_fit_deviance(&fits[1])) +
           2 * log(count);
}

static double square(double value)
{
    return value * value;
}

/* What a path must win by. Mistakes are common on a short series, so that is taken as it is unless
 * its memory speaks for a path. A random walk, being the commonest path, needs no margin. A very
 * rough one wins by least of all, so it is favoured where a long series has rejected fGn. The
 * weights balance the two kinds of mistake in simulations; scripts/estimator_accuracy.py counts
 * them. */
static double path_margin(const hst_fgn_fit fits[2], double distance)
{
    const hst_estimate_result *increments = &fits[1].result;
    if (fabs(increments->d) < CLEAR_DISTANCE * increments->se)
        return 0;
    double shortness = fmin(1, fmax(0, SHORT_SERIES / (double)increments->n - 0.5));
    bool is_very_rough = increments->d < VERY_ROUGH - 0.5 && fits[0].result.poor_fit;
    double shortfall = square(fmin(distance, 0));
    double on_long_series = is_very_rough ? 0.6 * shortfall - 13.5 : 0;
    return PATH_MARGIN + shortness * (4 + 1.5 * shortfall) + (1 - shortness) * on_long_series;
}

/* Besides its likelihood, each model is charged with its misfit, and a path is credited with a
 * memory over 1/2, which the removal of the leak has hidden from the likelihoods. */
static void weigh_both(hst_fgn_fit fits[2], hst_choice *choice)
{
    double distance = distance_from_half(&fits[0]);
    double margin = path_margin(fits, distance);
    double odds = odds_of_path(fits) + square(fits[0].misfit) - square(fits[1].misfit) +
                  2 * square(fmax(distance, 0)) - margin;
    bool path_holds = hst_fgn_fit_holds(&fits[1]);
    bool is_path = odds > 0;
    bool is_wrong =
        is_path ? !path_holds
                : fits[0].misfit > HST_GROSS_MISFIT || (fits[0].result.at_bound && path_holds);
    if (is_wrong) {
        choice->is_unsure = fabs(distance) < CLEAR_DISTANCE;
        is_path = distance > 0;
    } else {
        choice->is_unsure =
            fabs(odds) < SURE_MARGIN ||
            (is_path && fits[1].misfit > HST_SUSPECT_MISFIT && distance < -CLEAR_DISTANCE / 2);
    }
    choice->fit = &fits[is_path];
}

static bool is_plainly_path(hst_fgn_fit *increments)
{
    return hst_fgn_fit_holds(increments) || distance_from_half(increments) > 2 * CLEAR_DISTANCE;
}

static bool is_plainly_noise(const hst_fgn_fit *values)
{
    bool fits_well = values->result.n >= TELLING_LENGTH && hst_fgn_fit_holds(values) &&
                     values->misfit < HST_SUSPECT_MISFIT;
    return !hst_fitter_memory_exceeds(&values->fitter,
                                      fits_well ? HST_MARK_HALF : HST_MARK_QUARTER);
}

/* Gives in `*other` the fit that was made but not chosen, or NULL. */
static hst_status find_path(hst_fgn_fit fits[2], const hst_series *series, hst_choice *choice,
                            hst_fgn_fit **other, hst_error *error)
{
    bool has_increments = series->count > HST_ESTIMATE_MIN_VALUES;
    bool starts_as_path = has_increments && is_persistent(series);
    hst_fgn_fit *first = choice->fit = &fits[starts_as_path];
    hst_fgn_fit *second = &fits[!starts_as_path];
    choice->is_unsure = false;
    HST_TRY(hst_fgn_fit_run(first, series, error));
    if (first->result.status != HST_SERIES_OK || !has_increments)
        return HST_OK;
    if (starts_as_path ? is_plainly_path(first) : is_plainly_noise(first))
        return HST_OK;
    HST_TRY(hst_fgn_fit_run(second, series, error));
    if (second->result.status == HST_SERIES_OK) {
        weigh_both(fits, choice);
        *other = choice->fit == first ? second : first;
    } else if (!starts_as_path && hst_fitter_memory_exceeds(&first->fitter, HST_MARK_HALF)) {
        choice->fit = second;
    }
    return HST_OK;
}

typedef struct cycle_list {
    int count;
    hst_cycle cycles[MAX_CYCLES];
} cycle_list;

/* Fits the series, and again after each cycle that it takes out. */
static hst_status fit_without_cycles(hst_fgn_fit fits[2], bool finds_path, hst_series *series,
                                     hst_choice *choice, cycle_list *removed, hst_error *error)
{
    double share_left = 1;
    for (removed->count = 0;; removed->count++) {
        hst_fgn_fit *other = NULL;
        hst_cycle cycle;
        HST_TRY(finds_path ? find_path(fits, series, choice, &other, error)
                           : hst_fgn_fit_run(choice->fit, series, error));
        if (choice->fit->result.status != HST_SERIES_OK ||
            !(hst_cycle_find(choice->fit, &cycle) || (other && hst_cycle_find(other, &cycle))))
            return HST_OK;
        if (removed->count == 0)
            choice->period = 2 * M_PI / cycle.frequency;
        share_left *= cycle.share_left;
        choice->is_cyclic = removed->count == MAX_CYCLES || share_left < MIN_SHARE_LEFT;
        if (choice->is_cyclic)
            return HST_OK;
        hst_cycle_add(&cycle, -1, series);
        removed->cycles[removed->count] = cycle;
    }
}

hst_status hst_choose(const hst_estimate_options *options, hst_fgn_fit fits[2], hst_series *series,
                      hst_choice *choice, hst_error *error)
{
    *choice = (hst_choice){&fits[options->increments], .period = NAN};
    cycle_list removed;
    bool finds_path = !options->increments && !options->no_increments;
    HST_TRY(fit_without_cycles(fits, finds_path, series, choice, &removed, error));
    /* A cycle is measured well only on the side that is nearer white noise, which it may have
     * hidden. */
    bool side = choice->fit == &fits[1] && choice->fit->result.d > -0.25;
    bool was_misled = false;
    for (int i = 0; finds_path && i < removed.count; i++)
        was_misled |= removed.cycles[i].in_increments != side;
    if (!was_misled || choice->is_cyclic)
        return HST_OK;
    for (int i = 0; i < removed.count; i++)
        hst_cycle_add(&removed.cycles[i], 1, series);
    *choice = (hst_choice){&fits[side], .period = NAN};
    HST_TRY(fit_without_cycles(fits, false, series, choice, &removed, error));
    hst_fgn_fit *other = NULL;
    return choice->is_cyclic ? HST_OK : find_path(fits, series, choice, &other, error);
}
