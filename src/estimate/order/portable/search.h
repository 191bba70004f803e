/* The search for one series' least order.
 *
 * Passing is not monotone in d, so the scan tries every hundredth from the top down, and the answer
 * is the last before the first failure. Filters commute, so the result at 1 + d with the
 * integer difference first is the ordinary difference of the result at d, and one descent
 * serves both. */
#ifndef HST_ESTIMATE_ORDER_PORTABLE_SEARCH_H
#define HST_ESTIMATE_ORDER_PORTABLE_SEARCH_H

#include "estimate/order/portable/criterion.h"

enum {
    HST_ORDER_ONE = 100, /* orders are counted in hundredths */
    MAX_DEFAULT_WINDOW = 500,
    /* The filter's error, in roundings of its input. */
    FILTER_ROUNDINGS = 8,
};

/* A team's scratch. */
typedef struct hst_scanner {
    hst_tester tester;
    int64_t window;        /* as the options have it */
    GLOBAL double *result; /* one series, differenced */
    GLOBAL double *steps;  /* its integer difference */
} hst_scanner;

typedef struct hst_order_search {
    hst_sample sample;
    hst_order_result *result;
    bool has_curve;    /* so every order is tried */
    bool wants_orders; /* there is an answer or a curve still to find */
    bool has_failed;   /* at some order of the range that holds the answer */
    bool past_one;     /* that range is from 1.01 to 2 */
    int least;         /* the last order of the run that passed from the top of the range */
#if ON_HOST
    hst_order_curve *curve;
#endif
} hst_order_search;

/* Writes the series at an order up to 1, without its warm-up, to the scanner's result. */
TEAM_HOOK void hst_scanner_filter(hst_scanner *scanner, const hst_order_search *one, int order);

TEAM_INLINE int64_t scanner_lags(int64_t max_values)
{
    const hst_unitroot_options defaults = {0};
    return hst_adf_max_lags(&defaults, max_values);
}

/* The doubles that a scanner needs, beside its fitter. */
TEAM_INLINE int64_t hst_scanner_room(int64_t max_values)
{
    return 4 * max_values + hst_design_room(max_values, scanner_lags(max_values));
}

/* Sets all but the fitter. */
TEAM_INLINE void hst_scanner_place(hst_team team, hst_criterion criterion, int64_t window,
                                   int64_t max_values, GLOBAL double *room, hst_scanner *scanner)
{
    hst_tester *tester = &scanner->tester;
    tester->criterion = criterion;
    tester->team = team;
    scanner->window = window;
    scanner->result = room;
    scanner->steps = room + max_values;
    tester->work[0] = room + 2 * max_values;
    tester->work[1] = room + 3 * max_values;
    hst_design_place(team, max_values, scanner_lags(max_values), room + 4 * max_values,
                     &tester->design);
}

TEAM_INLINE int64_t hst_search_window(int64_t given, int64_t count)
{
    return given > 0 ? given : hst_max(2, hst_min(count / 4, MAX_DEFAULT_WINDOW));
}

TEAM_INLINE void set_failure(hst_order_search *one, hst_series_status status)
{
    one->result->status = status;
    one->result->adf = one->result->kpss = hst_untested(status);
    one->has_failed = true;
    one->wants_orders = one->has_curve;
}

/* `values` is room for the row, for as long as the search lasts. */
TEAM_INLINE hst_order_search hst_search_start(const hst_scanner *scanner, hst_row row,
                                              GLOBAL double *values, hst_order_result *result)
{
    hst_team team = scanner->tester.team;
    const hst_order_result empty = {0};
    hst_order_search one = {0};
    *result = empty;
    result->d = result->correlation = result->memory = result->memory_se = NAN;
    one.result = result;
    hst_series_status status = hst_sample_read(team, row, values, &one.sample);
    int64_t count = status == HST_SERIES_OK ? one.sample.count : row.length;
    if (status != HST_SERIES_NO_VALUES) {
        result->window = hst_search_window(scanner->window, count);
        result->rows = hst_max(0, count - result->window + 1);
    }
    if (status != HST_SERIES_OK || result->rows < HST_ORDER_MIN_ROWS) {
        set_failure(&one, status == HST_SERIES_OK ? HST_SERIES_TOO_SHORT : status);
        return one;
    }
    /* A full window turns a constant into a constant, which no criterion sees, so taking off the
     * mean changes only digits. */
    double deviation = sqrt(hst_centre(team, values, count, values) / (double)count);
    one.sample.noise += FILTER_ROUNDINGS * DBL_EPSILON * deviation;
    one.wants_orders = true;
    return one;
}

TEAM_INLINE hst_sample filtered(hst_scanner *scanner, const hst_order_search *one, int order)
{
    hst_sample result = {scanner->result, one->sample.count - one->result->window + 1,
                         one->sample.noise};
    hst_scanner_filter(scanner, one, order);
    return result;
}

TEAM_INLINE void take_integer_difference(const hst_scanner *scanner, hst_sample *result)
{
    GLOBAL const double *values = result->values;
    GLOBAL double *steps = scanner->steps;
    result->values = steps;
    result->count--;
    TEAM_FILL(scanner->tester.team, steps, i, result->count, values[i + 1] - values[i]);
}

TEAM_INLINE double correlation_of(hst_scanner *scanner, const hst_order_search *one,
                                  const hst_sample *result)
{
    GLOBAL const double *original = one->sample.values + (one->sample.count - result->count);
    return hst_tester_correlation(&scanner->tester, result, original);
}

TEAM_INLINE void fail_at(hst_order_search *one, int order, bool is_degenerate)
{
    if (order != HST_ORDER_ONE && order != 2 * HST_ORDER_ONE) {
        one->has_failed = true;
        one->wants_orders = one->has_curve;
    } else if (is_degenerate) {
        set_failure(one, HST_SERIES_DEGENERATE);
    } else if (order == 2 * HST_ORDER_ONE) {
        set_failure(one, HST_SERIES_NEVER_STATIONARY);
    } else if (--one->result->rows < HST_ORDER_MIN_ROWS) {
        set_failure(one, HST_SERIES_TOO_SHORT);
    } else {
        one->past_one = true;
    }
}

TEAM_INLINE void try_order(hst_scanner *scanner, hst_order_search *one, int order,
                           const hst_sample *result)
{
    bool decides = !one->has_failed && one->past_one == (order > HST_ORDER_ONE);
    if (!decides && !one->has_curve)
        return;
    double statistic = hst_tester_statistic(&scanner->tester, result);
#if ON_HOST
    if (one->has_curve) {
        one->curve->points = (int32_t)hst_max(one->curve->points, order + 1);
        one->curve->statistic[order] = statistic;
        one->curve->correlation[order] = correlation_of(scanner, one, result);
    }
#endif
    if (decides && statistic < hst_tester_critical(&scanner->tester))
        one->least = order;
    else if (decides)
        fail_at(one, order, isnan(statistic));
}

/* Tries an order up to 1, and the order one higher if need be. */
TEAM_CALL void hst_search_descend(hst_scanner *scanner, hst_order_search *one, int order)
{
    hst_sample result = filtered(scanner, one, order);
    try_order(scanner, one, order, &result);
    if (!one->past_one || order == 0)
        return;
    take_integer_difference(scanner, &result);
    try_order(scanner, one, HST_ORDER_ONE + order, &result);
}

/* Completes the result of a search that has found an order. */
TEAM_CALL void hst_search_report(hst_scanner *scanner, const hst_order_search *one)
{
    hst_sample result =
        filtered(scanner, one, one->past_one ? one->least - HST_ORDER_ONE : one->least);
    if (one->past_one)
        take_integer_difference(scanner, &result);
    one->result->d = (double)one->least / HST_ORDER_ONE;
    one->result->whole_first = one->past_one;
    one->result->correlation = correlation_of(scanner, one, &result);
    hst_tester_report(&scanner->tester, &result, one->result);
}

#endif
