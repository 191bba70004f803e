/* A rival with one parameter can fit as well as fGn and have another memory, which no test of fGn
 * alone will show. Each is fitted by Whittle's likelihood, with its spectrum scaled to a geometric
 * mean of 1 at the Fourier frequencies. */
#include "estimate/memory/rivals.h"

#include "estimate/memory/local_whittle.h"

#include <math.h>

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

hst_ar_rival hst_rival_ar(hst_fgn_fit *fit)
{
    const hst_prepared *sample = &fit->fitter.sample;
    const hst_sums *sums = sample->sums;
    int64_t count = sample->frequencies;
    double phi = sums->dot(sample->power, fit->cosines, count) / sums->sum(sample->power, count);
    phi = fmin(MAX_COEFFICIENT, fmax(-MAX_COEFFICIENT, phi));
    double *ratios = fit->fitter.scratch;
    double *scores = ratios + count;
    for (int64_t j = 0; j < count; j++) {
        double inverse = 1 + phi * phi - 2 * phi * fit->cosines[j];
        ratios[j] = sample->power[j] * inverse;
        scores[j] = (fit->cosines[j] - phi) / inverse;
    }
    double total = sums->sum(ratios, count);
    double mean_score = sums->sum(scores, count) / (double)count;
    double cross = sums->dot(scores, fit->log_sines, count);
    double slope =
        cross / (sums->dot(scores, scores, count) - (double)count * mean_score * mean_score);
    double with_memory = sums->dot(ratios, fit->log_sines, count) -
                         slope * (sums->dot(ratios, scores, count) - total * mean_score);
    double squares = sums->dot(fit->log_sines, fit->log_sines, count) - slope * cross;
    /* The gains of the filter at all n frequencies multiply to 1 - phi^n, and 0 is left out. */
    double without_zero = 2 * log((1 - pow(phi, (double)sample->length)) / (1 - phi));
    return (hst_ar_rival){phi, log(total / (double)count) - without_zero / (double)sample->length,
                          -with_memory * (double)count / total / sqrt(squares)};
}

hst_arfima_rival hst_rival_arfima(const hst_fgn_fit *fit)
{
    const hst_prepared *sample = &fit->fitter.sample;
    int64_t count = sample->frequencies;
    double start = fmin(0.5, 1.2 * fit->result.d);
    double d = hst_local_whittle(sample->power, fit->log_sines, count, start, -1, 0.5);
    double total = 0;
    for (int64_t j = 0; j < count; j++)
        total += sample->power[j] * exp(2 * d * fit->log_sines[j]);
    return (hst_arfima_rival){d, log(total / (double)count)};
}

double hst_error_over_rivals(hst_fgn_fit *fit, const hst_estimate_result *result)
{
    const hst_prepared *sample = &fit->fitter.sample;
    double length = (double)sample->length;
    if (fabs(result->d) < INSIDE * result->se)
        return 0;
    double of_fgn = log(sample->sums->dot(sample->power, fit->weights, sample->frequencies) /
                        (double)sample->frequencies);
    hst_ar_rival ar = hst_rival_ar(fit);
    double chance = CLEAR_COEFFICIENT * sqrt(hst_fitter_inflation(&fit->fitter, 0) / length);
    if (fabs(ar.coefficient) <= fmin(chance, fmax(MIN_COEFFICIENT, chance / 2)))
        return 0;
    if (length * (1 - ar.coefficient) > NEAR_UNIT_ROOT &&
        length * (ar.deviance - of_fgn) < AR_MARGIN &&
        copysign(1, result->d) * ar.memory_score < SCORE_LIMIT)
        return fabs(result->d) / INSIDE;
    if (result->method != HST_ESTIMATOR_WHITTLE)
        return 0;
    hst_arfima_rival arfima = hst_rival_arfima(fit);
    return length * (arfima.deviance - of_fgn) < ARFIMA_MARGIN
               ? result->se + fabs(arfima.d - result->d) / INSIDE
               : 0;
}

/* How many times that of independent values is the variance of the correlation at a lag. */
static double inflation_at(const hst_prepared *sample, int64_t lag)
{
    const double *values = sample->values;
    double squares = sample->sums->dot(values, values, sample->length);
    double products = 0;
    for (int64_t t = 0; t < sample->length; t++) {
        double product = values[t] * values[(t + lag) % sample->length];
        products += product * product;
    }
    return fmax(1, products * (double)sample->length / (squares * squares));
}

/* The transform of the ratios is the autocorrelation of the fit's innovations. */
int64_t hst_seasonal_lag(hst_fgn_fit *fit)
{
    const hst_prepared *sample = &fit->fitter.sample;
    double *excess = fit->fitter.scratch;
    excess[0] = 0;
    for (int64_t j = 0; j < sample->frequencies; j++)
        excess[j + 1] = excess[sample->length - 1 - j] =
            (fit->ratios[j] < MAX_RATIO ? fit->ratios[j] : MAX_RATIO) - 1;
    const hst_complex *terms = hst_fourier_run(&sample->fourier, excess);
    int64_t best = 1;
    for (int64_t lag = 2; lag <= sample->length / MIN_SEASONS; lag++)
        best = fabs(terms[lag].re) > fabs(terms[best].re) ? lag : best;
    double size = fabs(terms[best].re) / sqrt((double)sample->length);
    double limit = fit->result.d < LOW_MEMORY ? LOW_MEMORY_LIMIT : SEASONAL_LIMIT;
    bool stands_out =
        best > HST_TESTED_LAGS && size > limit && size > limit * sqrt(inflation_at(sample, best));
    return stands_out ? best : 0;
}
