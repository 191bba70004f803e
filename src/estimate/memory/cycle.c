/* A line in the spectrum is an ordinate of the periodogram far above its flanks, once the fitted
 * spectrum has been divided out. The mean of K exponential variables is passed t times over with
 * probability (1 + t / K)^-K, which sets the limit. The line's frequency and amplitudes then come
 * from least squares. A broad peak, or the steep rise of a persistent series, can look like a line,
 * but taking out one sinusoid leaves the ordinates beside it high; so that is checked too.
 *
 * A slower cycle, or a trend, which is a short arc of one, leaks over all the low frequencies and
 * looks like memory. So it is fitted first, and then set against the spectrum of what it leaves. */
#include "estimate/memory/cycle.h"

#include "base/size.h"
#include "estimate/memory/local_whittle.h"
#include "numeric/minimise.h"

#include <math.h>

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

typedef struct line_search {
    const double *values;
    int64_t count;
    hst_cycle cycle; /* the best at the frequency that was tried last */
} line_search;

static hst_complex turn_by(double angle)
{
    return (hst_complex){cos(angle), sin(angle)};
}

/* The phase of step t, given that of the step before. */
static hst_complex next_phase(hst_complex phase, hst_complex turn, double frequency, int64_t t)
{
    return t % TURN_STEPS == 0 ? turn_by(frequency * (double)t) : hst_complex_multiply(phase, turn);
}

/* Minus the squares that a sinusoid explains, beside a constant, in values whose mean is 0. */
static double fit_sinusoid(void *context, double frequency)
{
    line_search *search = context;
    hst_complex turn = turn_by(frequency);
    hst_complex phase = {1, 0};
    hst_complex total = {0};
    hst_complex with_values = {0};
    double cosines = 0;
    double cross = 0;
    for (int64_t t = 0; t < search->count; t++) {
        phase = next_phase(phase, turn, frequency, t);
        total = (hst_complex){total.re + phase.re, total.im + phase.im};
        with_values.re += phase.re * search->values[t];
        with_values.im += phase.im * search->values[t];
        cosines += phase.re * phase.re;
        cross += phase.re * phase.im;
    }
    double count = (double)search->count;
    double sines = count - cosines - total.im * total.im / count;
    cosines -= total.re * total.re / count;
    cross -= total.re * total.im / count;
    /* At a period of 2 there is no sine. */
    double rest = sines - cross * cross / cosines;
    double sine =
        rest > 1e-9 * count ? (with_values.im - with_values.re * cross / cosines) / rest : 0;
    double cosine = (with_values.re - sine * cross) / cosines;
    search->cycle = (hst_cycle){.frequency = frequency, .cosine = cosine, .sine = sine};
    return -(cosine * with_values.re + sine * with_values.im);
}

/* Writes `count` values plus `factor` times the sinusoid or, if `summed`, its earlier steps' sum.
 */
static void add_sinusoid(const hst_cycle *cycle, double factor, bool summed, const double *values,
                         int64_t count, double *out)
{
    hst_complex turn = turn_by(cycle->frequency);
    hst_complex phase = {1, 0};
    double sum = 0;
    for (int64_t t = 0; t < count; t++) {
        phase = next_phase(phase, turn, cycle->frequency, t);
        double step = cycle->cosine * phase.re + cycle->sine * phase.im;
        out[t] = values[t] + factor * (summed ? sum : step);
        sum += step;
    }
}

void hst_cycle_add(const hst_cycle *cycle, double factor, hst_series *series)
{
    add_sinusoid(cycle, factor, cycle->in_increments, series->values, series->count,
                 series->values);
}

/* The ordinate that passes its limit by most, or -1. */
static int64_t highest_peak(const hst_fgn_fit *fit)
{
    const hst_sums *sums = fit->fitter.sample.sums;
    const double *ratios = fit->ratios;
    int64_t count = fit->fitter.sample.frequencies;
    double rarity = log((double)count / FALSE_ALARMS);
    int64_t best = -1;
    double highest = 1;
    for (int64_t j = FIRST_INDEX; j < count; j++) {
        /* A series whose misfit hides a line in this way has a large one elsewhere. */
        if (ratios[j] < rarity / 4)
            continue;
        int64_t below = hst_min(FLANK, hst_max(0, j - GUARD));
        int64_t above = hst_min(FLANK, hst_max(0, count - 1 - j - GUARD));
        double flanks = (below > 0 ? sums->sum(ratios + (j - GUARD - below), below) : 0) +
                        (above > 0 ? sums->sum(ratios + (j + GUARD + 1), above) : 0);
        /* The limit is over rarity / K, which rules most out with no exponential. */
        if (ratios[j] * (double)(below + above) < rarity * flanks)
            continue;
        double height = ratios[j] / (flanks * expm1(rarity / (double)(below + above)));
        if (height > highest) {
            highest = height;
            best = j;
        }
    }
    return best;
}

static double mean_power(const hst_prepared *sample, const hst_complex *terms, int64_t from,
                         int64_t to)
{
    from = hst_max(from, 0);
    to = hst_min(to, sample->frequencies);
    const double *parts = (const double *)(terms + 1 + from);
    return from < to ? sample->sums->dot(parts, parts, 2 * (to - from)) / (double)(to - from) /
                           (double)sample->length
                     : 0;
}

/* Fits the best sinusoid that makes from `fewest` to `most` turns, and gives the transform of what
 * it leaves. */
static const hst_complex *fit_cycle(hst_fgn_fit *fit, double fewest, double most, int grid,
                                    hst_cycle *cycle)
{
    const hst_prepared *sample = &fit->fitter.sample;
    double spacing = 2 * M_PI / (double)sample->length;
    line_search line = {sample->values, .count = sample->length};
    hst_search search = {fit_sinusoid, &line, fewest * spacing, fmin(most * spacing, M_PI),
                         .tolerance = 1e-5 * spacing};
    double change = fit_sinusoid(&line, hst_minimise_grid(&search, grid).x);
    *cycle = line.cycle;
    cycle->share_left =
        1 + change / sample->sums->dot(sample->values, sample->values, sample->length);
    cycle->in_increments = sample->options.increments;
    add_sinusoid(cycle, -1, false, sample->values, sample->length, fit->fitter.scratch);
    return hst_fourier_run(&sample->fourier, fit->fitter.scratch);
}

static bool find_line(hst_fgn_fit *fit, hst_cycle *cycle)
{
    const hst_prepared *sample = &fit->fitter.sample;
    int64_t peak = highest_peak(fit);
    if (peak < 0)
        return false;
    const hst_complex *terms = fit_cycle(fit, (double)peak, (double)(peak + 2), 5, cycle);
    double beside = fmax(mean_power(sample, terms, peak - NEAR, peak),
                         mean_power(sample, terms, peak + 1, peak + 1 + NEAR));
    return sample->power[peak] > NEAR_RATIO * beside;
}

static bool find_slow(hst_fgn_fit *fit, hst_cycle *cycle)
{
    const hst_prepared *sample = &fit->fitter.sample;
    if (fmax(fit->ratios[0], fmax(fit->ratios[1], fit->ratios[2])) < SLOW_SUSPECT)
        return false;
    const hst_complex *terms = fit_cycle(fit, MIN_TURNS, MAX_SLOW_TURNS, 11, cycle);
    int64_t count = fit->fitter.low_frequencies - FIRST_CLEAR;
    double *power = fit->fitter.scratch;
    double *logs = power + count;
    for (int64_t j = 0; j < count; j++)
        power[j] = mean_power(sample, terms, FIRST_CLEAR + j, FIRST_CLEAR + j + 1);
    hst_centred_logs(count, FIRST_CLEAR + 1, logs);
    double d = hst_local_whittle(power, logs, count, 0.25, 0, HST_LOCAL_MAX_D);
    double level = 0;
    for (int64_t j = 0; j < count; j++)
        level += power[j] * exp(2 * d * (logs[j] - logs[0])) / (double)count;
    level = fmax(level, mean_power(sample, terms, FIRST_CLEAR, FIRST_CLEAR + 2 * NEAR));
    double turns = cycle->frequency * (double)sample->length / (2 * M_PI);
    double spectrum = level * pow((FIRST_CLEAR + 1) / fmax(turns, 1), 2 * d);
    double explained =
        (1 - cycle->share_left) * sample->sums->dot(sample->values, sample->values, sample->length);
    double limit = SLOW_LIMIT * (1 + pow(FEW_ORDINATES / (double)count, 2));
    double doubt = fmin(1, fmax(0, d / SLOW_MEMORY - 1) / 2);
    cycle->strength = explained / (spectrum * limit * pow(SLOW_LIMIT, doubt));
    return cycle->strength > 1;
}

bool hst_cycle_find(hst_fgn_fit *fit, hst_cycle *cycle)
{
    cycle->strength = 0;
    return find_line(fit, cycle) || find_slow(fit, cycle);
}
