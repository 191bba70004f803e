/* The test of Kwiatkowski, Phillips, Schmidt and Shin (1992): with S the partial sums of the n
 * residuals from a constant or a line, sum of S^2 / (n^2 v), where v is their long-run variance
 * under Bartlett's window. The default lags are those of Hobijn, Franses and Ooms (1998). */
#include "estimate/unitroot/tests.h"

#include "base/size.h"

enum { LEVELS = 4, FIVE_PERCENT = 1 };

static const double p_values[LEVELS] = {0.1, 0.05, 0.025, 0.01};
static const double about_a_constant[LEVELS] = {0.347, 0.463, 0.574, 0.739};
static const double about_a_line[LEVELS] = {0.119, 0.146, 0.176, 0.216};

double hst_kpss_critical(void)
{
    return about_a_constant[FIVE_PERCENT];
}

static double p_value_of(double statistic, const double critical[LEVELS])
{
    if (statistic <= critical[0])
        return p_values[0];
    for (int i = 1; i < LEVELS; i++) {
        if (statistic < critical[i]) {
            double share = (statistic - critical[i - 1]) / (critical[i] - critical[i - 1]);
            return p_values[i - 1] + share * (p_values[i] - p_values[i - 1]);
        }
    }
    return p_values[LEVELS - 1];
}

/* `residuals` may be `values`. */
static void take_off_terms(const double *values, int64_t count, bool has_trend,
                           const hst_sums *sums, double *residuals)
{
    double n = (double)count;
    double mean = sums->sum(values, count) / n;
    for (int64_t i = 0; i < count; i++)
        residuals[i] = values[i] - mean;
    if (!has_trend)
        return;
    double middle = (n - 1) / 2;
    double product = 0;
    for (int64_t i = 0; i < count; i++)
        product += ((double)i - middle) * residuals[i];
    double slope = product / (n * (n * n - 1) / 12);
    for (int64_t i = 0; i < count; i++)
        residuals[i] -= slope * ((double)i - middle);
}

static int64_t automatic_lags(const double *residuals, int64_t count, double squares, int64_t most,
                              const hst_sums *sums)
{
    int64_t covariances = (int64_t)pow((double)count, 2.0 / 9);
    double density = squares;
    double moment = 0;
    for (int64_t lag = 1; lag <= covariances; lag++) {
        double both_sides = 2 * sums->dot(residuals, residuals + lag, count - lag);
        density += both_sides;
        moment += (double)lag * both_sides;
    }
    double ratio = moment == 0 ? 0 : moment / density;
    return (int64_t)fmin(1.1447 * cbrt(ratio * ratio * (double)count), (double)most);
}

/* Bartlett's weighted sum of autocovariances is the mean square of the moving sums of lags + 1
 * residuals. That form costs the same for any lags, and cannot cancel. */
static double long_run_variance(const double *partial_sums, int64_t count, int64_t lags)
{
    double squares = 0;
    for (int64_t end = 0; end < count + lags; end++) {
        double before = end > lags ? partial_sums[end - lags - 1] : 0;
        double moving = partial_sums[hst_min(end, count - 1)] - before;
        squares += moving * moving;
    }
    return squares / ((double)(lags + 1) * (double)count);
}

hst_unitroot_result hst_kpss(const hst_unitroot_options *options, const hst_sample *sample,
                             const hst_sums *sums, double *work)
{
    int64_t count = sample->count;
    if (count < hst_regression_terms(options->regression) + 2 || options->lags >= count)
        return hst_untested(HST_SERIES_TOO_SHORT);
    /* The second pass takes off the rounding of the first, which partial sums would gather. */
    bool has_trend = options->regression == HST_REGRESSION_TREND;
    take_off_terms(sample->values, count, has_trend, sums, work);
    take_off_terms(work, count, has_trend, sums, work);
    double n = (double)count;
    double squares = sums->dot(work, work, count);
    if (squares <= n * sample->noise * sample->noise)
        return hst_untested(HST_SERIES_DEGENERATE);

    int64_t lags = options->lags;
    if (options->lag_rule != HST_LAGS_FIXED)
        lags = automatic_lags(work, count, squares, lags > 0 ? lags : count - 1, sums);
    for (int64_t i = 1; i < count; i++)
        work[i] += work[i - 1];
    double statistic =
        sums->dot(work, work, count) / (n * n * long_run_variance(work, count, lags));
    return (hst_unitroot_result){
        .statistic = statistic,
        .p_value = p_value_of(statistic, has_trend ? about_a_line : about_a_constant),
        .lags = lags,
        .nobs = count,
    };
}
