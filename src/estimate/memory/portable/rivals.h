/* Other accounts of a series that fGn has been fitted to.
 *
 * A rival with one parameter can fit as well as fGn and have another memory, which no test of fGn
 * alone will show. Each is fitted by Whittle's likelihood, with its spectrum scaled to a geometric
 * mean of 1 at the Fourier frequencies. */
#ifndef HST_ESTIMATE_MEMORY_PORTABLE_RIVALS_H
#define HST_ESTIMATE_MEMORY_PORTABLE_RIVALS_H

#include "estimate/memory/portable/fgn_fit.h"

enum { MIN_SEASONS = 8 };
#define MAX_COEFFICIENT 0.999
/* In standard deviations, which the largest of a thousand lags passes once in 2,000 series. */
#define SEASONAL_LIMIT 5.0
/* Under this d a false alarm costs much more of Whittle's precision, so the limit is higher. */
#define LOW_MEMORY (-0.15)
#define LOW_MEMORY_LIMIT 6.3
/* One ordinate far above the fit would add to the correlation at every lag. */
#define MAX_RATIO 8.0
/* In twice the log likelihood, how far each rival may fall behind fGn. */
#define AR_MARGIN 8.0
#define ARFIMA_MARGIN 2.0
/* In standard deviations: the score that rejects AR(1), and just inside a 95% interval. */
#define SCORE_LIMIT 2.0
#define INSIDE 1.9
/* A coefficient counts from so many of its standard errors, or half as many if it has this size. */
#define MIN_COEFFICIENT 0.15
#define CLEAR_COEFFICIENT 3.0
/* Where n (1 - phi) is under this, a unit root cannot be ruled out. */
#define NEAR_UNIT_ROOT 8.0

/* A deviance is -2 log likelihood a value, up to the constant of hst_fgn_fit_deviance. */
typedef struct hst_ar_rival {
    double coefficient;
    double deviance;
    double memory_score; /* for d in ARFIMA(1, d, 0), at 0: standard normal if AR(1) holds */
} hst_ar_rival;

typedef struct hst_arfima_rival {
    double d; /* up to 1/2 */
    double deviance;
} hst_arfima_rival;

TEAM_CALL hst_ar_rival hst_rival_ar(hst_fgn_fit *fit)
{
    const hst_prepared *sample = &fit->fitter.sample;
    hst_team team = sample->team;
    int64_t count = sample->frequencies;
    double phi =
        team_dot(team, sample->power, fit->cosines, count) / team_sum(team, sample->power, count);
    phi = fmin(MAX_COEFFICIENT, fmax(-MAX_COEFFICIENT, phi));
    GLOBAL const double *power = sample->power;
    GLOBAL const double *cosines = fit->cosines;
    GLOBAL double *ratios = fit->fitter.scratch;
    GLOBAL double *scores = ratios + count;
    team_sums filled;
    TEAM_FILL_AND(TEAM_SUM, filled, team, ratios, j, count,
                  power[j] * (1 + phi * phi - 2 * phi * cosines[j]));
    TEAM_FILL(team, scores, j, count, (cosines[j] - phi) / (1 + phi * phi - 2 * phi * cosines[j]));
    double sums[4];
    team_products(team, scores, fit->log_sines, ratios, count, sums);
    double total = filled.sum;
    double mean_score = sums[0] / (double)count;
    double slope = sums[2] / (sums[1] - sums[0] * mean_score);
    double with_memory =
        team_dot(team, ratios, fit->log_sines, count) - slope * (sums[3] - total * mean_score);
    double squares = team_dot(team, fit->log_sines, fit->log_sines, count) - slope * sums[2];
    /* The gains of the filter at all n frequencies multiply to 1 - phi^n, and 0 is left out. */
    double without_zero = 2 * log((1 - pow(phi, (double)sample->length)) / (1 - phi));
    hst_ar_rival rival = {phi, log(total / (double)count) - without_zero / (double)sample->length,
                          -with_memory * (double)count / total / sqrt(squares)};
    return rival;
}

/* ARFIMA(0, d, 0). */
TEAM_CALL hst_arfima_rival hst_rival_arfima(const hst_fgn_fit *fit)
{
    const hst_prepared *sample = &fit->fitter.sample;
    int64_t count = sample->frequencies;
    double start = fmin(0.5, 1.2 * fit->result.d);
    double d =
        hst_local_whittle(sample->team, sample->power, fit->log_sines, count, start, -1, 0.5);
    double total = hst_tilted_sum(sample->team, sample->power, fit->log_sines, count, d);
    hst_arfima_rival rival = {d, log(total / (double)count)};
    return rival;
}

/* The least standard error of `d` whose 95% interval holds the memory of each rival that the series
 * cannot tell from what was fitted, or 0. */
TEAM_CALL double hst_error_over_rivals(hst_fgn_fit *fit, const hst_estimate_result *result)
{
    const hst_prepared *sample = &fit->fitter.sample;
    double length = (double)sample->length;
    if (fabs(result->d) < INSIDE * result->se)
        return 0;
    double of_fgn = log(team_dot(sample->team, sample->power, fit->weights, sample->frequencies) /
                        (double)sample->frequencies);
    hst_ar_rival ar = hst_rival_ar(fit);
    double chance = CLEAR_COEFFICIENT * sqrt(hst_fitter_inflation(&fit->fitter, 0) / length);
    if (fabs(ar.coefficient) <= fmin(chance, fmax(MIN_COEFFICIENT, chance / 2)))
        return 0;
    if (length * (1 - ar.coefficient) > NEAR_UNIT_ROOT &&
        length * (ar.deviance - of_fgn) < AR_MARGIN &&
        copysign(1.0, result->d) * ar.memory_score < SCORE_LIMIT)
        return fabs(result->d) / INSIDE;
    if (result->method != HST_ESTIMATOR_WHITTLE)
        return 0;
    hst_arfima_rival arfima = hst_rival_arfima(fit);
    return length * (arfima.deviance - of_fgn) < ARFIMA_MARGIN
               ? result->se + fabs(arfima.d - result->d) / INSIDE
               : 0;
}

/* How many times that of independent values is the variance of the correlation at a lag. */
TEAM_INLINE double inflation_at(const hst_prepared *sample, int64_t lag)
{
    GLOBAL const double *values = sample->values;
    int64_t length = sample->length;
    double products = 0;
    EACH(t, length) {
        double product = values[t] * values[t + lag < length ? t + lag : t + lag - length];
        products += product * product;
    }
    products = team_total(sample->team, products);
    return fmax(1.0, products * (double)length / (sample->squares * sample->squares));
}

/* The lag at which the fit leaves a correlation beyond chance, or 0. It runs the fitter's
 * transform, since that of the ratios is the autocorrelation of the fit's innovations. */
TEAM_CALL int64_t hst_seasonal_lag(hst_fgn_fit *fit)
{
    const hst_prepared *sample = &fit->fitter.sample;
    GLOBAL const double *ratios = fit->ratios;
    GLOBAL double *excess = fit->fitter.scratch;
    int64_t last = sample->length - 1;
    if (team_leads(sample->team))
        excess[0] = 0;
    EACH(j, sample->frequencies)
        excess[j + 1] = excess[last - j] = (ratios[j] < MAX_RATIO ? ratios[j] : MAX_RATIO) - 1;
    team_sync(sample->team);
    GLOBAL const hst_complex *terms = hst_fourier_run(&sample->fourier, excess);
    int64_t best = 1;
    double highest = 0;
    EACH(j, sample->length / MIN_SEASONS) {
        best = fabs(terms[j + 1].re) > highest ? j + 1 : best;
        highest = fabs(terms[best].re);
    }
    best = team_best(sample->team, highest, best);
    double size = fabs(terms[best].re) / sqrt((double)sample->length);
    double limit = fit->result.d < LOW_MEMORY ? LOW_MEMORY_LIMIT : SEASONAL_LIMIT;
    bool stands_out =
        best > HST_TESTED_LAGS && size > limit && size > limit * sqrt(inflation_at(sample, best));
    return stands_out ? best : 0;
}

#endif
