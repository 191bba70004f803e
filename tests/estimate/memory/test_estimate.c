/* The call's contract. tests/cli/test_estimate_methods.py checks each method's values. */
#include "support/check.h"
#include "support/device.h"

#include <math.h>
#include <string.h>

enum { SERIES = 5, LENGTH = 201, METHODS = HST_ESTIMATOR_AUTO + 1 };

static hst_device *device;

/* Correlated values that f32 holds exactly. */
static void fill(double *values, int64_t count)
{
    uint64_t state = 1;
    double previous = 0;
    for (int64_t i = 0; i < count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        values[i] = previous = floor(previous / 4) + (double)(state >> 48);
    }
}

static hst_estimate_options options_of(int method)
{
    return (hst_estimate_options){.size = sizeof(hst_estimate_options),
                                  .method = (hst_estimator)method};
}

static hst_estimate_result estimate_one(hst_estimate_options options, double *values,
                                        int64_t length, hst_estimate_curve *curve)
{
    hst_array series = {.rank = 1, .shape = {length}, .strides = {1}};
    series.data = values;
    hst_estimate_result result;
    memset(&result, 0x55, sizeof result);
    assert_ok(hst_estimate_run(&options, &series, &result, curve, &test_error));
    return result;
}

static void assert_same(hst_estimate_result found, hst_estimate_result expected)
{
    assert_int_equal(found.status, expected.status);
    assert_int_equal(found.n, expected.n);
    if (expected.status == HST_SERIES_AMBIGUOUS) {
        assert_true(found.method == HST_ESTIMATOR_AUTO && isnan(found.d) && isnan(found.se));
        return;
    }
    assert_int_equal(found.status, expected.at_bound ? HST_SERIES_AT_BOUND : HST_SERIES_OK);
    assert_near(found.d, expected.d, 0);
    assert_true(found.se == expected.se || (isnan(found.se) && isnan(expected.se)));
}

static void series_on_the_device(void **state)
{
    (void)state;
    double values[SERIES][LENGTH];
    fill(values[0], (int64_t)SERIES * LENGTH);
    HST_SCOPED(buffer) buffer = NULL;
    assert_ok(hst_buffer_create(device, sizeof values, NULL, &buffer, &test_error));
    assert_ok(hst_buffer_write(buffer, 0, values, sizeof values, NULL, &test_error));
    hst_array series = hst_buffer_matrix(buffer, HST_F64, SERIES, LENGTH);
    hst_estimate_options options = options_of(HST_ESTIMATOR_WHITTLE);
    hst_estimate_result results[SERIES];
    assert_ok(hst_estimate_run(&options, &series, results, NULL, &test_error));
    for (int i = 0; i < SERIES; i++) {
        hst_estimate_result alone;
        hst_array row = hst_buffer_matrix(buffer, HST_F64, 1, LENGTH);
        row.offset = i * (int64_t)sizeof values[0];
        assert_ok(hst_estimate_run(&options, &row, &alone, NULL, &test_error));
        assert_same(results[i], alone);
        hst_estimate_result on_host = estimate_one(options, values[i], LENGTH, NULL);
        assert_near(alone.d, on_host.d, 1e-8);
        assert_near(alone.hurst, on_host.hurst, 1e-8);
        assert_near(alone.se, on_host.se, 1e-8);
        assert_true(alone.n == on_host.n && alone.method == on_host.method &&
                    alone.poor_fit == on_host.poor_fit);
        assert_true(alone.increments == on_host.increments && isnan(alone.noise) &&
                    isnan(alone.period));
    }
}

/* A trend puts its first estimate several stretches of the search away from the minimum. */
static void exact_local_whittle_does_not_depend_on_the_scale(void **state)
{
    (void)state;
    enum { COUNT = 40, SHORT = 100 };
    double values[COUNT][SHORT];
    fill(values[0], (int64_t)COUNT * SHORT);
    for (int i = 0; i < COUNT; i++) {
        double tripled[SHORT];
        for (int t = 0; t < SHORT; t++) {
            values[i][t] += 1000 * t;
            tripled[t] = 3 * values[i][t];
        }
        hst_estimate_options options = options_of(HST_ESTIMATOR_ELW);
        assert_near(estimate_one(options, tripled, SHORT, NULL).d,
                    estimate_one(options, values[i], SHORT, NULL).d, 1e-5);
    }
}

static void types_and_strides_do_not_matter(void **state)
{
    (void)state;
    double values[SERIES][LENGTH];
    float backwards[LENGTH][SERIES];
    fill(values[0], (int64_t)SERIES * LENGTH);
    for (int i = 0; i < SERIES; i++)
        for (int t = 0; t < LENGTH; t++)
            backwards[LENGTH - 1 - t][i] = (float)values[i][t];
    hst_array series = {backwards[LENGTH - 1], .dtype = HST_F32, .rank = 2,
                        .shape = {SERIES, LENGTH}, .strides = {1, -SERIES}};
    for (int method = 0; method < METHODS; method++) {
        hst_estimate_options options = options_of(method);
        hst_estimate_result results[SERIES];
        assert_ok(hst_estimate_run(&options, &series, results, NULL, &test_error));
        for (int i = 0; i < SERIES; i++)
            assert_same(results[i], estimate_one(options, values[i], LENGTH, NULL));
    }
}

/* Lengths change from one series to the next, and so do the tables that a thread keeps. */
static void batches_threads_and_curves_do_not_matter(void **state)
{
    (void)state;
    enum { MANY = 100 };
    static double values[MANY][LENGTH];
    static hst_estimate_result results[MANY];
    static hst_estimate_curve curves[MANY];
    fill(values[0], (int64_t)MANY * LENGTH);
    for (int i = 0; i < MANY; i++)
        for (int t = 40 + i / 3; t < LENGTH; t++)
            values[i][t] = NAN;
    hst_array series = hst_array_matrix(values, NULL, HST_F64, MANY, LENGTH);
    assert_ok(hst_cpu_set_threads(3, &test_error));
    for (int method = 0; method < METHODS; method++) {
        hst_estimate_options options = options_of(method);
        options.skip_missing = true;
        assert_ok(hst_estimate_run(&options, &series, results, curves, &test_error));
        for (int i = 0; i < MANY; i++)
            assert_same(results[i], estimate_one(options_of(method), values[i], 40 + i / 3, NULL));
    }
    assert_ok(hst_cpu_set_threads(0, &test_error));
}

static void assert_no_estimate(hst_estimate_options options, double *values, int64_t length,
                               hst_series_status status)
{
    hst_estimate_curve curve = {.points = 1};
    hst_estimate_result result = estimate_one(options, values, length, &curve);
    assert_int_equal(result.status, status);
    assert_true(isnan(result.d) && isnan(result.hurst) && isnan(result.se) && isnan(result.ar[0]));
    assert_false(result.at_bound || result.path_warning);
    assert_int_equal(curve.points, 0);
}

static void a_bad_series_gets_a_status(void **state)
{
    (void)state;
    double values[LENGTH];
    for (int method = 0; method < METHODS; method++) {
        hst_estimate_options options = options_of(method);
        fill(values, LENGTH);
        assert_int_equal(estimate_one(options, values, 32, NULL).status, HST_SERIES_OK);
        assert_no_estimate(options, values, 31, HST_SERIES_TOO_SHORT);
        assert_no_estimate(options, values, 1, HST_SERIES_TOO_SHORT);
        assert_no_estimate(options, NULL, 0, HST_SERIES_NO_VALUES);
        values[LENGTH - 1] = NAN;
        assert_no_estimate(options, values, LENGTH, HST_SERIES_NOT_FINITE);
        options.skip_missing = true;
        values[7] = -INFINITY;
        assert_no_estimate(options, values, LENGTH, HST_SERIES_NOT_FINITE);
        for (int t = 0; t < LENGTH; t++)
            values[t] = 0.1;
        assert_no_estimate(options, values, LENGTH, HST_SERIES_DEGENERATE);
        for (int t = 0; t < LENGTH; t++)
            values[t] = 100 + 0.1 * t;
        options.increments = true;
        assert_no_estimate(options, values, LENGTH, HST_SERIES_DEGENERATE);
        assert_no_estimate(options, NULL, 0, HST_SERIES_NO_VALUES);
    }
}

static void a_series_with_no_slow_variation_is_degenerate(void **state)
{
    (void)state;
    double values[200];
    for (int t = 0; t < 200; t++)
        values[t] = t % 2;
    assert_no_estimate(options_of(HST_ESTIMATOR_LW), values, 200, HST_SERIES_DEGENERATE);
    assert_no_estimate(options_of(HST_ESTIMATOR_GPH), values, 200, HST_SERIES_DEGENERATE);
    assert_no_estimate(options_of(HST_ESTIMATOR_VARIOGRAM), values, 200, HST_SERIES_DEGENERATE);
}

static void bandwidths_and_orders_need_enough_values(void **state)
{
    (void)state;
    double values[LENGTH];
    fill(values, LENGTH);
    for (int method = HST_ESTIMATOR_LW; method <= HST_ESTIMATOR_SPERIO; method++) {
        hst_estimate_options options = options_of(method);
        options.bandwidth = LENGTH / 2 - 1;
        assert_int_equal(estimate_one(options, values, LENGTH, NULL).status, HST_SERIES_OK);
        options.bandwidth++;
        assert_no_estimate(options, values, LENGTH, HST_SERIES_TOO_SHORT);
        options.bandwidth = INT64_MAX;
        assert_no_estimate(options, values, LENGTH, HST_SERIES_TOO_SHORT);
    }
    hst_estimate_options options = options_of(HST_ESTIMATOR_ARFIMA);
    options.ar_order = options.ma_order = HST_ESTIMATE_MAX_ORDER;
    assert_true(isfinite(estimate_one(options, values, 136, NULL).ma[HST_ESTIMATE_MAX_ORDER - 1]));
    assert_no_estimate(options, values, 135, HST_SERIES_TOO_SHORT);
}

static void a_curve_runs_through_its_points_in_the_series_units(void **state)
{
    (void)state;
    enum { LONG = 3000 };
    static double values[LONG];
    static double doubled[LONG];
    fill(values, LONG);
    for (int t = 0; t < LONG; t++)
        doubled[t] = 2 * values[t];
    for (int method = 0; method < METHODS; method++) {
        hst_estimate_curve curve;
        hst_estimate_curve other;
        double d = estimate_one(options_of(method), values, LONG, &curve).d;
        estimate_one(options_of(method), doubled, LONG, &other);
        assert_in_range(curve.points, 5, HST_ESTIMATE_CURVE_POINTS);
        assert_true(strlen(curve.x_name) > 0 && strlen(curve.y_name) > 0);
        bool is_spectral = method < HST_ESTIMATOR_DFA || method == HST_ESTIMATOR_AUTO;
        double factor = is_spectral ? 4 : method == HST_ESTIMATOR_RS ? 1 : 2;
        double ratio = 0;
        for (int i = 0; i < curve.points; i++) {
            assert_true(curve.x[i] > (i > 0 ? curve.x[i - 1] : 0));
            assert_near(other.observed[i] / curve.observed[i], factor, 1e-12);
            ratio += curve.observed[i] / curve.fitted[i] / curve.points;
        }
        assert_near(ratio, 1, 0.25);
        double slope = log(curve.fitted[1] / curve.fitted[0]) / log(curve.x[1] / curve.x[0]);
        if (method != HST_ESTIMATOR_WHITTLE_NOISE)
            assert_near(slope, factor == 4 ? -2 * d : factor == 2 ? d + 0.5 : d, 1e-4);
    }
}

static void zeroed_options_find_a_path_and_flag_a_poor_fit(void **state)
{
    (void)state;
    enum { LONG = 3000 };
    static double values[LONG];
    fill(values, LONG);
    hst_estimate_options options = options_of(0);
    hst_estimate_result noise = estimate_one(options, values, LONG, NULL);
    assert_true(noise.poor_fit && !noise.increments);
    values[0] = 0;
    for (int t = 1; t < LONG; t++)
        values[t] += values[t - 1] - 43690;
    hst_estimate_result path = estimate_one(options, values, LONG, NULL);
    assert_true(path.increments);
    assert_near(path.hurst, noise.hurst, 0.002);
    options.no_increments = true;
    assert_int_equal(estimate_one(options, values, LONG, NULL).status, HST_SERIES_AT_BOUND);
    hst_estimate_result chosen = estimate_one(options_of(HST_ESTIMATOR_AUTO), values, LONG, NULL);
    assert_int_equal(chosen.method, HST_ESTIMATOR_LW);
    assert_near(chosen.hurst, 0.5, 3 * chosen.se);
}

static void bad_calls_are_refused(void **state)
{
    (void)state;
    static const struct {
        hst_estimate_options options;
        const char *words;
    } cases[] = {
        {{.method = (hst_estimator)METHODS}, "no hst_estimator"},
        {{.method = (hst_estimator)-1}, "no hst_estimator"},
        {{.increments = true, .no_increments = true}, "only one of increments"},
        {{.bandwidth = 10}, "not for whittle"},
        {{.method = HST_ESTIMATOR_DFA, .bandwidth = 10}, "not for dfa"},
        {{.method = HST_ESTIMATOR_LW, .bandwidth = 2}, "at least 3"},
        {{.method = HST_ESTIMATOR_LW, .ar_order = 1}, "AR order is for arfima"},
        {{.method = HST_ESTIMATOR_ARFIMA, .ma_order = 9}, "MA order is 9"},
        {{.method = HST_ESTIMATOR_ARFIMA, .ar_order = -1}, "AR order is -1"},
    };
    double values[LENGTH] = {0};
    hst_array series = hst_array_matrix(values, NULL, HST_F64, 1, LENGTH);
    hst_estimate_result result;
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        hst_estimate_options options = cases[i].options;
        options.size = sizeof options;
        assert_fails(hst_estimate_run(&options, &series, &result, NULL, &test_error), HST_INVALID,
                     cases[i].words);
    }
    hst_estimate_options options = options_of(0);
    assert_fails(hst_estimate_run(NULL, &series, &result, NULL, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_estimate_run(&options, NULL, &result, NULL, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_estimate_run(&options, &series, NULL, NULL, &test_error), HST_INVALID, "NULL");
    series.dtype = HST_I64;
    assert_fails(hst_estimate_run(&options, &series, &result, NULL, &test_error), HST_INVALID,
                 "f32 or f64");
    assert_null(hst_estimator_name((hst_estimator)METHODS));
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest on_devices[] = {cmocka_unit_test(series_on_the_device)};
    const struct CMUnitTest on_host[] = {
        cmocka_unit_test(types_and_strides_do_not_matter),
        cmocka_unit_test(batches_threads_and_curves_do_not_matter),
        cmocka_unit_test(a_bad_series_gets_a_status),
        cmocka_unit_test(a_series_with_no_slow_variation_is_degenerate),
        cmocka_unit_test(bandwidths_and_orders_need_enough_values),
        cmocka_unit_test(a_curve_runs_through_its_points_in_the_series_units),
        cmocka_unit_test(zeroed_options_find_a_path_and_flag_a_poor_fit),
        cmocka_unit_test(exact_local_whittle_does_not_depend_on_the_scale),
        cmocka_unit_test(bad_calls_are_refused),
    };
    int failures = cmocka_run_group_tests(on_devices, NULL, NULL);
    if (strcmp(hst_device_name(device), "cpu") == 0)
        failures += cmocka_run_group_tests(on_host, NULL, NULL);
    return failures;
}
