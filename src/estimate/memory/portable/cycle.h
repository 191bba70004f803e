/* Finding a steady cycle or a trend in a series, and taking it out.
 *
 * A line in the spectrum is an ordinate of the periodogram far above its flanks, once the fitted
 * spectrum has been divided out. The mean of K exponential variables is passed t times over with
 * probability (1 + t / K)^-K, which sets the limit. The line's frequency and amplitudes then come
 * from least squares. A broad peak, or the steep rise of a persistent series, can look like a line,
 * but taking out one sinusoid leaves the ordinates beside it high; so that is checked too.
 *
 * A slower cycle, or a trend, which is a short arc of one, leaks over all the low frequencies and
 * looks like memory. So it is fitted first, and then set against the spectrum of what it leaves. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_CYCLE_H
#define HST_ESTIMATE_MEMORY_PORTABLE_CYCLE_H

#include "estimate/memory/portable/fgn_fit.h"
#include "numeric/portable/brent.h"

enum {
    FIRST_INDEX = 2, /* under three turns a line has no flank below it */
    GUARD = 2,       /* neighbours on each side that hold the line's leakage */
    FLANK = 32,
    NEAR = 4,
    /* A line passes the mean of the NEAR ordinates on either side this many times over. */
    NEAR_RATIO = 8,
    /* A rotation's rounding is cleared this often. */
    TURN_STEPS = 1024,
};
/* How often a series with no cycle shows one. */
#define FALSE_ALARMS 1e-4
/* The turns that a slow cycle may make, and the first ordinate that its fit leaves alone. */
#define MIN_TURNS 0.01
#define MAX_SLOW_TURNS 3.5
enum { FIRST_CLEAR = 3 };
/* With so few ordinates to show the spectrum of the rest, the limit is doubled. */
#define FEW_ORDINATES 25.0
/* One is looked for if an ordinate is this many times the fitted spectrum. It must explain the
 * second figure times the spectrum of the rest, or far more if that has a memory over the third. */
#define SLOW_SUSPECT 5.0
#define SLOW_LIMIT 55.0
#define SLOW_MEMORY 0.13

/* A sinusoid in a series' values or in its increments. */
typedef struct hst_cycle {
    int64_t in_increments;
    double frequency; /* in radians a step */
    double cosine;
    double sine;
    double share_left; /* of the variance, without it */
    double strength;   /* of a slow cycle, over the limit that it must pass; otherwise 0 */
} hst_cycle;

/* A turn is held as cos - 1 and sin, so that a small one keeps all its digits. */
TEAM_CALL hst_complex turn_by(double angle)
{
    double sine = sin(angle / 2);
    hst_complex turn = {-2 * sine * sine, 2 * sine * cos(angle / 2)};
    return turn;
}

/* The phase of step t, from step `origin`, given that of this thread's step before and the turn
 * between them. */
TEAM_INLINE hst_complex next_phase(hst_complex phase, hst_complex turn, double frequency,
                                   double origin, int64_t t)
{
    if (t / TEAM_THREADS % TURN_STEPS == 0)
        return turn_by(frequency * ((double)t - origin));
    hst_complex product = hst_complex_multiply(phase, turn);
    hst_complex next = {phase.re + turn.re + product.re, phase.im + turn.im + product.im};
    return next;
}

/* Finds the best sinusoid of a frequency, and gives minus the squares that it explains, beside a
 * constant. About the middle of the series, the sine is orthogonal to the cosine and the constant.
 */
TEAM_CALL double fit_sinusoid(const hst_prepared *sample, GLOBAL const double *values,
                              double frequency, hst_cycle *cycle)
{
    double count = (double)sample->length;
    double middle = (count - 1) / 2;
    hst_complex turn = turn_by(frequency * TEAM_THREADS);
    hst_complex phase = {0, 0};
    double sums[5] = {0};
    EACH(t, sample->length) {
        double value = values[t];
        phase = next_phase(phase, turn, frequency, middle, t);
        sums[0] += phase.re;
        sums[1] += phase.re * phase.re;
        sums[2] += phase.im * phase.im;
        sums[3] += phase.re * value;
        sums[4] += phase.im * value;
    }
    team_totals(sample->team, sums, 5);
    /* At a period of 2, one of them is missing. */
    double cosines = sums[1] - sums[0] * sums[0] / count;
    double cosine = cosines > 1e-9 * count ? sums[3] / cosines : 0;
    double sine = sums[2] > 1e-9 * count ? sums[4] / sums[2] : 0;
    if (cycle) {
        hst_complex shift = turn_by(frequency * middle);
        cycle->frequency = frequency;
        cycle->cosine = cosine * (1 + shift.re) - sine * shift.im;
        cycle->sine = cosine * shift.im + sine * (1 + shift.re);
    }
    return -(cosine * sums[3] + sine * sums[4]);
}

/* Writes `count` values plus `factor` times the sinusoid or, if `summed`, its earlier steps' sum,
 * which is another sinusoid less its first value. */
TEAM_CALL void add_sinusoid(hst_team team, hst_cycle cycle, double factor, bool summed,
                            GLOBAL const double *values, int64_t count, GLOBAL double *out)
{
    hst_complex one_step = turn_by(cycle.frequency);
    double cotangent = -one_step.im / one_step.re;
    double cosine = summed ? -(cycle.cosine + cycle.sine * cotangent) / 2 : cycle.cosine;
    double sine = summed ? (cycle.cosine * cotangent - cycle.sine) / 2 : cycle.sine;
    hst_complex turn = turn_by(cycle.frequency * TEAM_THREADS);
    hst_complex phase = {0, 0};
    EACH(t, count) {
        phase = next_phase(phase, turn, cycle.frequency, 0, t);
        out[t] = values[t] + factor * (cosine * (phase.re + !summed) + sine * phase.im);
    }
    team_sync(team);
}

/* Adds `factor` times the cycle to the values. */
TEAM_INLINE void hst_cycle_add(hst_team team, hst_cycle cycle, double factor, hst_series *series)
{
    add_sinusoid(team, cycle, factor, cycle.in_increments, series->values, series->count,
                 series->values);
    series->mean = team_sum(team, series->values, series->count) / (double)series->count;
}

/* The ordinate that passes its limit by most, or -1. */
TEAM_INLINE int64_t highest_peak(const hst_fgn_fit *fit)
{
    int64_t count = fit->fitter.sample.frequencies;
    GLOBAL const double *ratios = team_fast_copy(fit->fitter.sample.team, fit->ratios, count, 0);
    double rarity = log((double)count / FALSE_ALARMS);
    int64_t best = -1;
    double highest = 1;
    EACH(j, count) {
        /* A series whose misfit hides a line in this way has a large one elsewhere. */
        if (j < FIRST_INDEX || ratios[j] < rarity / 4)
            continue;
        int64_t below = hst_min(FLANK, hst_max(0, j - GUARD));
        int64_t above = hst_min(FLANK, hst_max(0, count - 1 - j - GUARD));
        double lower = 0;
        double upper = 0;
        for (int i = 0; i < FLANK; i++) {
            lower += i < below ? ratios[j - GUARD - 1 - i] : 0;
            upper += i < above ? ratios[j + GUARD + 1 + i] : 0;
        }
        double flanks = lower + upper;
        /* The limit is over rarity / K, which rules most out with no exponential. */
        if (ratios[j] * (double)(below + above) < rarity * flanks)
            continue;
        double height = ratios[j] / (flanks * expm1(rarity / (double)(below + above)));
        if (height > highest) {
            highest = height;
            best = j;
        }
    }
    return team_best(fit->fitter.sample.team, highest, best);
}

TEAM_INLINE double mean_power(const hst_prepared *sample, GLOBAL const hst_complex *terms,
                              int64_t from, int64_t to)
{
    from = hst_max(from, 0);
    to = hst_min(to, sample->frequencies);
    GLOBAL const double *parts = (GLOBAL const double *)(terms + 1 + from);
    return from < to ? team_dot(sample->team, parts, parts, 2 * (to - from)) / (double)(to - from) /
                           (double)sample->length
                     : 0;
}

/* Brent's method ends on steps so short that rounding may choose among them. The vertex of a wider
 * parabola is the same on every device. */
TEAM_INLINE double polish(const hst_prepared *sample, GLOBAL const double *values, hst_minimum best,
                          double reach)
{
    hst_minimum points[3] = {best, best, best};
    for (int i = 1; i < 3; i++) {
        points[i].x += i == 1 ? -reach : reach;
        points[i].value = fit_sinusoid(sample, values, points[i].x, NULL);
    }
    double step = hst_step_to_vertex(points);
    return fabs(step) < reach ? best.x + step : best.x;
}

/* Fits the best sinusoid that makes from `fewest` to `most` turns, and gives the transform of what
 * it leaves. */
TEAM_CALL GLOBAL const hst_complex *fit_cycle(hst_fgn_fit *fit, double fewest, double most,
                                              int grid, hst_cycle *cycle)
{
    const hst_prepared *sample = &fit->fitter.sample;
    GLOBAL const double *values = team_fast_copy(sample->team, sample->values, sample->length, 0);
    double spacing = 2 * M_PI / (double)sample->length;
    double lowest = fewest * spacing;
    double highest = fmin(most * spacing, M_PI);
    hst_brent brent = hst_brent_on_grid(lowest, highest, grid, 1e-5 * spacing);
    for (double x; hst_brent_ask(&brent, &x);)
        hst_brent_tell(&brent, hst_point_of(x, fit_sinusoid(sample, values, x, NULL)));
    double frequency =
        fmin(fmax(polish(sample, values, brent.best[0], 1e-3 * spacing), lowest), highest);
    /* The fit is so flat beside a period of 2 that rounding alone would move the search off it. */
    if (highest == M_PI &&
        fit_sinusoid(sample, values, M_PI, NULL) < brent.best[0].value * (1 - 1e-9))
        frequency = M_PI;
    cycle->share_left = 1 + fit_sinusoid(sample, values, frequency, cycle) / sample->squares;
    cycle->in_increments = sample->options.increments;
    add_sinusoid(sample->team, *cycle, -1, false, values, sample->length, fit->fitter.scratch);
    return hst_fourier_run(&sample->fourier, fit->fitter.scratch);
}

TEAM_INLINE bool find_line(hst_fgn_fit *fit, hst_cycle *cycle)
{
    const hst_prepared *sample = &fit->fitter.sample;
    int64_t peak = highest_peak(fit);
    if (peak < 0)
        return false;
    GLOBAL const hst_complex *terms = fit_cycle(fit, (double)peak, (double)(peak + 2), 5, cycle);
    double beside = fmax(mean_power(sample, terms, peak - NEAR, peak),
                         mean_power(sample, terms, peak + 1, peak + 1 + NEAR));
    return sample->power[peak] > NEAR_RATIO * beside;
}

TEAM_INLINE bool find_slow(hst_fgn_fit *fit, hst_cycle *cycle)
{
    const hst_prepared *sample = &fit->fitter.sample;
    if (fmax(fit->ratios[0], fmax(fit->ratios[1], fit->ratios[2])) < SLOW_SUSPECT)
        return false;
    GLOBAL const hst_complex *terms = fit_cycle(fit, MIN_TURNS, MAX_SLOW_TURNS, 11, cycle);
    int64_t count = fit->fitter.low_frequencies - FIRST_CLEAR;
    GLOBAL double *power = fit->fitter.scratch;
    GLOBAL double *logs = power + count;
    EACH(j, count) {
        hst_complex term = terms[1 + FIRST_CLEAR + j];
        power[j] = (term.re * term.re + term.im * term.im) / (double)sample->length;
    }
    hst_centred_logs(sample->team, count, FIRST_CLEAR + 1, logs);
    double d = hst_local_whittle(sample->team, power, logs, count, 0.25, 0, HST_LOCAL_MAX_D);
    double level =
        hst_tilted_sum(sample->team, power, logs, count, d) * exp(-2 * d * logs[0]) / (double)count;
    level = fmax(level, mean_power(sample, terms, FIRST_CLEAR, FIRST_CLEAR + 2 * NEAR));
    double turns = cycle->frequency * (double)sample->length / (2 * M_PI);
    double spectrum = level * pow((FIRST_CLEAR + 1) / fmax(turns, 1.0), 2 * d);
    double explained = (1 - cycle->share_left) * sample->squares;
    double limit = SLOW_LIMIT * (1 + pow(FEW_ORDINATES / (double)count, 2.0));
    double doubt = fmin(1.0, fmax(0.0, d / SLOW_MEMORY - 1) / 2);
    cycle->strength = explained / (spectrum * limit * pow(SLOW_LIMIT, doubt));
    return cycle->strength > 1;
}

/* The strongest line in the spectrum of a fitted series, if one stands out beyond chance, or
 * else a slow cycle or trend that does. The strength is set even if there is none. */
TEAM_CALL bool hst_cycle_find(hst_fgn_fit *fit, hst_cycle *cycle)
{
    cycle->strength = 0;
    return find_line(fit, cycle) || find_slow(fit, cycle);
}

#endif
