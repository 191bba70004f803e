/* The augmented Dickey-Fuller test (Said and Dickey, 1984): the t-statistic of g in
 *
 *     x[t] - x[t-1] = a + b t + g x[t-1] + sum over j = 1..q of c[j] (x[t-j] - x[t-j-1]) + e[t].
 *
 * A search for q compares every model on the rows that the longest one has, and the chosen model is
 * then fitted on all of its own. p-values are MacKinnon's (1994) asymptotic ones. */
#ifndef HST_ESTIMATE_UNITROOT_PORTABLE_ADF_H
#define HST_ESTIMATE_UNITROOT_PORTABLE_ADF_H

#include "estimate/unitroot/portable/design.h"

/* On fewer values, a search through Schwert's lags rejects up to a quarter of random walks. */
enum { MIN_FOR_SCHWERT = 50 };

/* The standard normal's 95th percentile. */
#define NORMAL_95 1.6448536269514722

/* p is the normal distribution function of a polynomial in the statistic, from `lowest` to
 * `highest`. */
typedef struct adf_response {
    double lowest;
    double join;
    double highest;
    double below[4];
    double above[4];
} adf_response;

TEAM_INLINE adf_response response_of(hst_regression regression)
{
    // clang-format off
    const adf_response with_none = {-19.04, -1.04, INFINITY,
        {0.6344, 1.2378, 0.032496}, {0.4797, 0.93557, -0.06999, 0.033066}};
    const adf_response with_constant = {-18.83, -1.61, 2.74,
        {2.1659, 1.4412, 0.038269}, {1.7339, 0.93202, -0.12745, -0.010368}};
    const adf_response with_line = {-16.18, -2.89, 0.7,
        {3.2512, 1.6047, 0.049588}, {2.5261, 0.61654, -0.37956, -0.060285}};
    // clang-format on
    if (regression == HST_REGRESSION_NONE)
        return with_none;
    return regression == HST_REGRESSION_TREND ? with_line : with_constant;
}

TEAM_INLINE double adf_p_value(double statistic, hst_regression regression)
{
    adf_response response = response_of(regression);
    if (statistic < response.lowest)
        return 0;
    if (statistic > response.highest)
        return 1;
    double normal = 0;
    TEAM_UNROLL
    for (int i = 3; i >= 0; i--)
        normal = normal * statistic +
                 (statistic <= response.join ? response.below[i] : response.above[i]);
    return erfc(-normal * M_SQRT1_2) / 2;
}

/* With a constant, the statistic whose p-value is 5%. */
TEAM_INLINE double hst_adf_critical(void)
{
    adf_response response = response_of(HST_REGRESSION_CONSTANT);
    const double *c = response.below;
    return (sqrt(c[1] * c[1] - 4 * c[2] * (c[0] + NORMAL_95)) - c[1]) / (2 * c[2]);
}

/* Negative if even no lags are too many. The second bound leaves a degree of freedom. */
TEAM_INLINE int64_t lag_limit(const hst_unitroot_options *options, int64_t count)
{
    return hst_min(count / 2 - hst_regression_terms(options->regression) - 1, (count + 1) / 2 - 2);
}

TEAM_INLINE int64_t lags_wanted(const hst_unitroot_options *options, int64_t count)
{
    if (options->lag_rule == HST_LAGS_FIXED || options->lags > 0)
        return options->lags;
    int64_t most = (int64_t)ceil(12 * sqrt(sqrt((double)count / 100)));
    int64_t terms = hst_max(1, hst_regression_terms(options->regression));
    if (count < MIN_FOR_SCHWERT)
        most = (count - 10 * terms) / 12;
    return hst_max(0, hst_min(most, lag_limit(options, count)));
}

/* The most lags that it uses on up to `count` values. */
TEAM_INLINE int64_t hst_adf_max_lags(const hst_unitroot_options *options, int64_t count)
{
    int64_t lags = lags_wanted(options, count);
    return lags <= lag_limit(options, count) ? lags : 0;
}

/* Of a regressor, in the model that ends with it. */
TEAM_INLINE double t_statistic(const hst_design *design, int64_t column)
{
    const hst_nested_fit *fit = &design->fit;
    double freedom = (double)hst_design_rows(design) - team_sum(fit->team, fit->ranks, column + 1);
    return fit->projections[column] / sqrt(fit->residuals[column] / freedom);
}

TEAM_INLINE int64_t last_significant_lag(const hst_design *design)
{
    int64_t lag = design->lags;
    while (lag > 0 && fabs(t_statistic(design, design->terms + lag)) < NORMAL_95)
        lag--;
    return lag;
}

TEAM_INLINE int64_t most_informative_lag(const hst_design *design, hst_lag_rule rule)
{
    double rows = (double)hst_design_rows(design);
    double price = rule == HST_LAGS_BIC ? log(rows) : 2;
    GLOBAL const double *ranks = design->fit.ranks + design->terms;
    GLOBAL const double *residuals = design->fit.residuals + design->terms;
    int64_t from;
    int64_t to;
    team_share(design->fit.team, design->lags + 1, 1, &from, &to);
    double rank = 0;
    for (int64_t lag = 1; lag < from && from < to; lag++)
        rank += ranks[lag];
    double least = DBL_MAX;
    int64_t best = 0;
    for (int64_t lag = from; lag < to; lag++) {
        if (lag > 0 && ranks[lag] == 0)
            continue;
        rank += lag > 0;
        double criterion = rows * log(residuals[lag]) + price * rank;
        if (criterion < least) {
            least = criterion;
            best = lag;
        }
    }
    return team_best(design->fit.team, -least, best);
}

TEAM_INLINE bool fits_exactly(const hst_design *design)
{
    return design->fit.residuals[design->fit.regressors - 1] == 0;
}

/* For checked options. `design` has room for that many values and lags. */
TEAM_CALL hst_unitroot_result hst_adf(const hst_unitroot_options *options, const hst_sample *sample,
                                      hst_design *design)
{
    int64_t lags = lags_wanted(options, sample->count);
    if (lags > lag_limit(options, sample->count))
        return hst_untested(HST_SERIES_TOO_SHORT);
    hst_design_start(design, sample, hst_regression_terms(options->regression), lags);
    if (options->lag_rule != HST_LAGS_FIXED) {
        hst_design_fit(design, false);
        if (fits_exactly(design))
            return hst_untested(HST_SERIES_DEGENERATE);
        hst_design_shorten(design, options->lag_rule == HST_LAGS_TSTAT
                                       ? last_significant_lag(design)
                                       : most_informative_lag(design, options->lag_rule));
    }
    hst_design_fit(design, true);
    int64_t level = design->fit.regressors - 1;
    if (fits_exactly(design) || design->fit.ranks[level] == 0)
        return hst_untested(HST_SERIES_DEGENERATE);
    hst_unitroot_result result = hst_untested(HST_SERIES_OK);
    result.statistic = t_statistic(design, level);
    result.p_value = adf_p_value(result.statistic, options->regression);
    result.lags = design->lags;
    result.nobs = hst_design_rows(design);
    return result;
}

#endif
