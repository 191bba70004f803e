/* Passing is not monotone in d, so the scan tries every hundredth from the top down, and the answer
 * is the last before the first failure. Filters commute, so the result at 1 + d with the
 * integer difference first is the ordinary difference of the result at d, and one descent
 * serves both. */
#include "estimate/order/scan.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "estimate/unitroot/tests.h"

#include <hurstle/device.h>

#include <float.h>
#include <stdlib.h>

enum {
    ONE = 100, /* orders are counted in hundredths */
    MAX_DEFAULT_WINDOW = 500,
    /* Series of about one length share a plan, which is tuned for the next multiple of this. */
    LENGTH_STEP = 1024,
    /* The filter's error, in roundings of its input. */
    FILTER_ROUNDINGS = 8,
};

typedef struct search {
    hst_sample sample;
    hst_order_result *result;
    hst_order_curve *curve;
    bool wants_orders; /* there is an answer or a curve still to find */
    bool has_failed;   /* at some order of the range that holds the answer */
    bool past_one;     /* that range is from 1.01 to 2 */
    int least;         /* the last order of the run that passed from the top of the range */
} search;

bool hst_scan_reserve(const hst_order_options *options, int64_t series, int64_t length,
                      hst_scan *scan)
{
    if (series <= scan->max_series && length == scan->length)
        return true;
    hst_scan_free(scan);
    *scan = (hst_scan){
        .options = *options,
        .length = length,
        .series = hst_allocate(length, (size_t)series * sizeof(double)),
        .result = hst_allocate(length, sizeof(double)),
    };
    if (hst_tester_create(options->criterion, length, &scan->tester) && scan->series &&
        scan->result)
        scan->max_series = series;
    return scan->max_series > 0;
}

void hst_scan_free(hst_scan *scan)
{
    hst_tester_free(&scan->tester);
    hst_diff_free(scan->plan);
    free(scan->series);
    free(scan->result);
}

static void set_failure(search *one, hst_series_status status)
{
    one->result->status = status;
    one->result->adf = hst_untested(status);
    one->result->kpss = hst_untested(status);
    one->has_failed = true;
    one->wants_orders = one->curve && one->curve->points > 0;
}

/* A full window turns a constant into a constant, which no criterion sees, so only digits change.
 */
static void take_off_mean(const hst_sums *sums, double *values, hst_sample *sample)
{
    double count = (double)sample->count;
    double mean = sums->sum(values, sample->count) / count;
    for (int64_t i = 0; i < sample->count; i++)
        values[i] -= mean;
    double deviation = sqrt(sums->dot(values, values, sample->count) / count);
    sample->noise += FILTER_ROUNDINGS * DBL_EPSILON * deviation;
}

static void start_search(const hst_scan *scan, const hst_array *rows, int64_t row, search *one)
{
    *one->result =
        (hst_order_result){.d = NAN, .correlation = NAN, .memory = NAN, .memory_se = NAN};
    if (one->curve) {
        *one->curve = (hst_order_curve){.critical = hst_tester_critical(&scan->tester)};
        for (int i = 0; i < HST_ORDER_CURVE_POINTS; i++)
            one->curve->statistic[i] = one->curve->correlation[i] = NAN;
    }
    double *values = scan->series + row * rows->shape[1];
    hst_series_status status = hst_sample_read(rows, row, scan->options.skip_missing,
                                               scan->options.log, values, &one->sample);
    if (status == HST_SERIES_NO_VALUES) {
        set_failure(one, status);
        return;
    }
    int64_t count = status == HST_SERIES_OK ? one->sample.count : rows->shape[1];
    int64_t window = scan->options.window;
    if (window == 0)
        window = hst_max(2, hst_min(count / 4, MAX_DEFAULT_WINDOW));
    one->result->window = window;
    one->result->rows = hst_max(0, count - window + 1);
    if (status == HST_SERIES_OK && one->result->rows < HST_ORDER_MIN_ROWS)
        status = HST_SERIES_TOO_SHORT;
    if (status != HST_SERIES_OK) {
        set_failure(one, status);
        return;
    }
    take_off_mean(scan->tester.sums, values, &one->sample);
    one->wants_orders = true;
}

static hst_status make_plan(hst_scan *scan, const search *one, int order, hst_error *error)
{
    const hst_diff_options wanted = {
        .size = sizeof wanted,
        .d = (double)order / ONE,
        .window = one->result->window,
        .length = hst_round_up(one->sample.count, LENGTH_STEP),
    };
    if (scan->plan && wanted.d == scan->planned.d && wanted.window == scan->planned.window &&
        wanted.length == scan->planned.length)
        return HST_OK;
    hst_diff_free(scan->plan);
    scan->plan = NULL;
    scan->planned = wanted;
    hst_device *cpu = NULL;
    HST_TRY(hst_device_open("cpu", &cpu, error));
    return hst_diff_create(cpu, &wanted, &scan->plan, error);
}

/* The series at an order up to ONE, without its warm-up, in scan->result. */
static hst_status filter(hst_scan *scan, const search *one, int order, hst_sample *result,
                         hst_error *error)
{
    int64_t count = one->sample.count;
    *result = (hst_sample){scan->result, count - one->result->window + 1, one->sample.noise};
    hst_array in = hst_array_matrix((void *)one->sample.values, NULL, HST_F64, 1, count);
    hst_array out = hst_array_matrix(scan->result, NULL, HST_F64, 1, result->count);
    HST_TRY(make_plan(scan, one, order, error));
    return hst_diff_run(scan->plan, &in, &out, NULL, error);
}

static void take_integer_difference(hst_scan *scan, hst_sample *result)
{
    result->count--;
    for (int64_t i = 0; i < result->count; i++)
        scan->result[i] = scan->result[i + 1] - scan->result[i];
}

static double correlation_of(hst_scan *scan, const search *one, const hst_sample *result)
{
    const double *original = one->sample.values + (one->sample.count - result->count);
    return hst_tester_correlation(&scan->tester, result, original);
}

static void fail_at(search *one, int order, bool is_degenerate)
{
    if (order != ONE && order != 2 * ONE) {
        one->has_failed = true;
        one->wants_orders = one->curve != NULL;
    } else if (is_degenerate) {
        set_failure(one, HST_SERIES_DEGENERATE);
    } else if (order == 2 * ONE) {
        set_failure(one, HST_SERIES_NEVER_STATIONARY);
    } else if (--one->result->rows < HST_ORDER_MIN_ROWS) {
        set_failure(one, HST_SERIES_TOO_SHORT);
    } else {
        one->past_one = true;
    }
}

static hst_status try_order(hst_scan *scan, search *one, int order, const hst_sample *result,
                            hst_error *error)
{
    bool decides = !one->has_failed && one->past_one == (order > ONE);
    if (!decides && !one->curve)
        return HST_OK;
    double statistic = NAN;
    HST_TRY(hst_tester_statistic(&scan->tester, result, &statistic, error));
    if (one->curve) {
        one->curve->points = (int32_t)hst_max(one->curve->points, order + 1);
        one->curve->statistic[order] = statistic;
        one->curve->correlation[order] = correlation_of(scan, one, result);
    }
    if (decides && statistic < hst_tester_critical(&scan->tester))
        one->least = order;
    else if (decides)
        fail_at(one, order, isnan(statistic));
    return HST_OK;
}

/* Tries an order up to ONE, and the order one higher if need be. */
static hst_status descend(hst_scan *scan, search *one, int order, hst_error *error)
{
    hst_sample result;
    HST_TRY(filter(scan, one, order, &result, error));
    HST_TRY(try_order(scan, one, order, &result, error));
    if (!one->past_one || order == 0)
        return HST_OK;
    take_integer_difference(scan, &result);
    return try_order(scan, one, ONE + order, &result, error);
}

static hst_status report(hst_scan *scan, const search *one, hst_error *error)
{
    hst_sample result;
    HST_TRY(filter(scan, one, one->past_one ? one->least - ONE : one->least, &result, error));
    if (one->past_one)
        take_integer_difference(scan, &result);
    one->result->d = (double)one->least / ONE;
    one->result->whole_first = one->past_one;
    one->result->correlation = correlation_of(scan, one, &result);
    return hst_tester_report(&scan->tester, &result, one->result, error);
}

hst_status hst_scan_group(hst_scan *scan, const hst_array *rows, hst_order_result *results,
                          hst_order_curve *curves, hst_error *error)
{
    search searches[HST_SCAN_MAX_SERIES];
    int64_t count = rows->shape[0];
    for (int64_t i = 0; i < count; i++) {
        searches[i] = (search){.result = &results[i], .curve = curves ? &curves[i] : NULL};
        start_search(scan, rows, i, &searches[i]);
    }
    for (int order = ONE; order >= 0; order--)
        for (int64_t i = 0; i < count; i++)
            if (searches[i].wants_orders)
                HST_TRY(descend(scan, &searches[i], order, error));
    for (int64_t i = 0; i < count; i++)
        if (results[i].status == HST_SERIES_OK)
            HST_TRY(report(scan, &searches[i], error));
    return HST_OK;
}
