/* The test of Kwiatkowski, Phillips, Schmidt and Shin (1992): with S the partial sums of the n
 * residuals from a constant or a line, sum of S^2 / (n^2 v), where v is their long-run variance
 * under Bartlett's window. The default lags are those of Hobijn, Franses and Ooms (1998). */
#ifndef HST_ESTIMATE_UNITROOT_PORTABLE_KPSS_H
#define HST_ESTIMATE_UNITROOT_PORTABLE_KPSS_H

#include "estimate/portable/series.h"

enum { KPSS_LEVELS = 4 };
/* About a constant, the statistic whose p-value is 5%. */
#define HST_KPSS_CRITICAL 0.463

TEAM_INLINE double kpss_p_value(double statistic, bool has_trend)
{
    const double p_values[KPSS_LEVELS] = {0.1, 0.05, 0.025, 0.01};
    const double about_a_constant[KPSS_LEVELS] = {0.347, HST_KPSS_CRITICAL, 0.574, 0.739};
    const double about_a_line[KPSS_LEVELS] = {0.119, 0.146, 0.176, 0.216};
    const double *critical = has_trend ? about_a_line : about_a_constant;
    if (statistic <= critical[0])
        return p_values[0];
    for (int i = 1; i < KPSS_LEVELS; i++) {
        if (statistic < critical[i]) {
            double share = (statistic - critical[i - 1]) / (critical[i] - critical[i - 1]);
            return p_values[i - 1] + share * (p_values[i] - p_values[i - 1]);
        }
    }
    return p_values[KPSS_LEVELS - 1];
}

/* Gives the residuals' sum of squares. They may be written over `values`. */
TEAM_INLINE double take_off_terms(hst_team team, GLOBAL const double *values, int64_t count,
                                  bool has_trend, GLOBAL double *residuals)
{
    double squares = hst_centre(team, values, count, residuals);
    if (!has_trend)
        return squares;
    double n = (double)count;
    double middle = (n - 1) / 2;
    double product;
    TEAM_TOTAL(product, team, i, count, ((double)i - middle) * residuals[i]);
    double slope = product / (n * (n * n - 1) / 12);
    team_sums sums;
    TEAM_FILL_AND(TEAM_SQUARES, sums, team, residuals, i, count,
                  residuals[i] - slope * ((double)i - middle));
    return sums.squares;
}

TEAM_INLINE int64_t automatic_lags(hst_team team, GLOBAL const double *residuals, int64_t count,
                                   double squares, int64_t most)
{
    /* As a double 2 / 9 is a little small, so other packages have 3 at n = 512, on every device. */
    int64_t covariances = (int64_t)(pow((double)count, 2.0 / 9) * (1 - 1e-14));
    double density = squares;
    double moment = 0;
    for (int64_t lag = 1; lag <= covariances; lag++) {
        double both_sides = 2 * team_dot(team, residuals, residuals + lag, count - lag);
        density += both_sides;
        moment += (double)lag * both_sides;
    }
    double ratio = moment == 0 ? 0 : moment / density;
    return (int64_t)fmin(1.1447 * cbrt(ratio * ratio * (double)count), (double)most);
}

TEAM_INLINE void take_partial_sums(hst_team team, GLOBAL double *values, int64_t count)
{
    int64_t from;
    int64_t to;
    team_share(team, count, 1, &from, &to);
    double sum = 0;
    for (int64_t i = from; i < to && to < count; i++)
        sum += values[i];
    sum = team_before(team, sum);
    for (int64_t i = from; i < to; i++)
        values[i] = sum += values[i];
    team_sync(team);
}

/* Bartlett's weighted sum of autocovariances is the mean square of the moving sums of lags + 1
 * residuals. That form costs the same for any lags, and cannot cancel. */
TEAM_INLINE double long_run_variance(hst_team team, GLOBAL const double *partial_sums,
                                     int64_t count, int64_t lags)
{
    double squares = 0;
    EACH(end, count + lags) {
        double before = end > lags ? partial_sums[end - lags - 1] : 0;
        double moving = partial_sums[hst_min(end, count - 1)] - before;
        squares += moving * moving;
    }
    return team_total(team, squares) / ((double)(lags + 1) * (double)count);
}

/* For checked options. `work` has room for the sample's values, and may be where they lie. */
TEAM_CALL hst_unitroot_result hst_kpss(hst_team team, const hst_unitroot_options *options,
                                       const hst_sample *sample, GLOBAL double *work)
{
    int64_t count = sample->count;
    if (count < hst_regression_terms(options->regression) + 2 || options->lags >= count)
        return hst_untested(HST_SERIES_TOO_SHORT);
    /* The second pass takes off the rounding of the first, which partial sums would gather. */
    bool has_trend = options->regression == HST_REGRESSION_TREND;
    take_off_terms(team, sample->values, count, has_trend, work);
    double squares = take_off_terms(team, work, count, has_trend, work);
    double n = (double)count;
    if (squares <= n * sample->noise * sample->noise)
        return hst_untested(HST_SERIES_DEGENERATE);

    int64_t lags = options->lags;
    if (options->lag_rule != HST_LAGS_FIXED)
        lags = automatic_lags(team, work, count, squares, lags > 0 ? lags : count - 1);
    take_partial_sums(team, work, count);
    double variance = long_run_variance(team, work, count, lags);
    hst_unitroot_result result = hst_untested(HST_SERIES_OK);
    result.statistic = team_dot(team, work, work, count) / (n * n * variance);
    result.p_value = kpss_p_value(result.statistic, has_trend);
    result.lags = lags;
    result.nobs = count;
    return result;
}

#endif
