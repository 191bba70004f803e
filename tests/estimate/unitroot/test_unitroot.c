/* What the command cannot reach: layouts, devices, threads and bad calls. */
#include "estimate/walks.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>

enum { SERIES = 7, LENGTH = 211 };

static hst_device *device;

static const hst_unitroot_options both_tests[] = {
    {.size = sizeof(hst_unitroot_options), .test = HST_UNITROOT_ADF},
    {.size = sizeof(hst_unitroot_options), .test = HST_UNITROOT_KPSS},
};

static hst_unitroot_result test_one(const hst_unitroot_options *options, double *values,
                                    int64_t length)
{
    hst_array series = {.rank = 1, .shape = {length}, .strides = {1}};
    series.data = values;
    hst_unitroot_result result;
    assert_ok(hst_unitroot_run(options, &series, &result, &test_error));
    return result;
}

static void assert_as_alone(const hst_array *series, double *values)
{
    for (int test = 0; test < COUNT(both_tests); test++) {
        hst_unitroot_result results[SERIES];
        assert_ok(hst_unitroot_run(&both_tests[test], series, results, &test_error));
        for (int64_t row = 0; row < SERIES; row++) {
            hst_unitroot_result on_host =
                test_one(&both_tests[test], values + row * LENGTH, LENGTH);
            hst_unitroot_result alone = on_host;
            if (series->device) {
                hst_array one = test_rows_create(device, HST_F64, 1, LENGTH, values + row * LENGTH);
                assert_ok(hst_unitroot_run(&both_tests[test], &one, &alone, &test_error));
                hst_buffer_free(one.buffer);
            }
            assert_near(alone.statistic, on_host.statistic, 1e-8);
            assert_near(alone.p_value, on_host.p_value, 1e-8);
            assert_true(alone.lags == on_host.lags && alone.nobs == on_host.nobs);
            assert_int_equal(alone.status, HST_SERIES_OK);
            assert_same_test(&results[row], &alone);
        }
    }
}

static void a_result_does_not_depend_on_the_type_the_batch_or_the_threads(void **state)
{
    (void)state;
    double *values = test_walks(SERIES, LENGTH, 1, 1);
    for (int i = 0; i < SERIES * LENGTH; i++)
        values[i] = test_rounded(HST_F32, values[i]);
    for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++) {
        assert_ok(hst_cpu_set_threads(dtype == HST_F64 ? 3 : 1, &test_error));
        hst_array series = test_rows_create(device, dtype, SERIES, LENGTH, values);
        assert_as_alone(&series, values);
        hst_buffer_free(series.buffer);
    }
    assert_ok(hst_cpu_set_threads(0, &test_error));
    free(values);
}

static void time_may_run_backwards_down_the_columns(void **state)
{
    (void)state;
    double *values = test_walks(SERIES, LENGTH, 1, 2);
    double turned[LENGTH][SERIES];
    for (int i = 0; i < SERIES * LENGTH; i++)
        turned[LENGTH - 1 - i % LENGTH][i / LENGTH] = values[i];
    hst_array series = hst_array_matrix(turned[LENGTH - 1], NULL, HST_F64, SERIES, LENGTH);
    series.strides[0] = 1;
    series.strides[1] = -SERIES;
    assert_as_alone(&series, values);
    free(values);
}

static void a_nan_is_a_status_unless_it_is_skipped(void **state)
{
    (void)state;
    double *values = test_walks(1, LENGTH, 1, 3);
    double gappy[2 * LENGTH];
    for (int i = 0; i < COUNT(gappy); i++)
        gappy[i] = i % 2 ? values[i / 2] : NAN;
    for (int test = 0; test < COUNT(both_tests); test++) {
        hst_unitroot_options options = both_tests[test];
        hst_unitroot_result refused = test_one(&options, gappy, COUNT(gappy));
        assert_int_equal(refused.status, HST_SERIES_NOT_FINITE);
        assert_true(isnan(refused.statistic) && isnan(refused.p_value));
        options.skip_missing = true;
        hst_unitroot_result skipped = test_one(&options, gappy, COUNT(gappy));
        hst_unitroot_result whole = test_one(&options, values, LENGTH);
        assert_same_test(&skipped, &whole);
    }
    free(values);
}

static void every_short_series_has_a_result_or_is_too_short(void **state)
{
    (void)state;
    static const int64_t shortest[2][3] = {{4, 6, 3}, {3, 4}};
    for (int test = 0; test < COUNT(both_tests); test++) {
        hst_unitroot_options options = both_tests[test];
        for (int regression = 0; regression < 3 - test; regression++) {
            options.regression = (hst_regression)regression;
            for (int64_t length = 0; length < 40; length++) {
                double *values = test_walks(1, length, 1, 4);
                hst_unitroot_result result = test_one(&options, values, length);
                bool is_short = length < shortest[test][regression];
                hst_series_status lack = length ? HST_SERIES_TOO_SHORT : HST_SERIES_NO_VALUES;
                assert_int_equal(result.status, is_short ? lack : HST_SERIES_OK);
                assert_int_equal(!isfinite(result.statistic), is_short);
                free(values);
            }
        }
    }
}

static void lags_cap_a_search(void **state)
{
    (void)state;
    double *values = test_walks(1, LENGTH, 0, 5);
    for (int i = 6; i < LENGTH; i++)
        values[i] += values[i - 1] + 0.8 * (values[i - 5] - values[i - 6]);
    hst_unitroot_options options = {.size = sizeof options, .lag_rule = HST_LAGS_BIC};
    assert_int_equal(test_one(&options, values, LENGTH).lags, 5);
    options.lags = 4;
    assert_in_range(test_one(&options, values, LENGTH).lags, 0, 4);
    options = both_tests[HST_UNITROOT_KPSS];
    assert_true(test_one(&options, values, LENGTH).lags > 4);
    options.lags = 4;
    assert_int_equal(test_one(&options, values, LENGTH).lags, 4);
    free(values);
}

static void bad_calls_are_refused(void **state)
{
    (void)state;
    double values[8] = {0};
    hst_array series = hst_array_matrix(values, NULL, HST_F64, 1, 8);
    hst_unitroot_result result;
    const size_t size = sizeof(hst_unitroot_options);
    const struct {
        hst_unitroot_options options;
        const char *words;
    } cases[] = {
        {{.size = 0}, "size is 0"},
        {{.size = size, .test = (hst_unitroot_test)2}, "test is 2"},
        {{.size = size, .regression = (hst_regression)3}, "regression is 3"},
        {{.size = size, .lag_rule = (hst_lag_rule)5}, "lag_rule is 5"},
        {{.size = size, .lags = -1}, "lags is -1"},
    };
    for (int i = 0; i < COUNT(cases); i++)
        assert_fails(hst_unitroot_run(&cases[i].options, &series, &result, &test_error),
                     HST_INVALID, cases[i].words);
    assert_fails(hst_unitroot_run(NULL, &series, &result, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_unitroot_run(both_tests, NULL, &result, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_unitroot_run(both_tests, &series, NULL, &test_error), HST_INVALID, "NULL");
    series.dtype = HST_I64;
    assert_fails(hst_unitroot_run(both_tests, &series, &result, &test_error), HST_INVALID, "i64");
    series = (hst_array){.data = values, .rank = 3, .shape = {1, 1, 8}, .strides = {8, 8, 1}};
    assert_fails(hst_unitroot_run(both_tests, &series, &result, &test_error), HST_INVALID, "axes");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_result_does_not_depend_on_the_type_the_batch_or_the_threads),
        cmocka_unit_test(time_may_run_backwards_down_the_columns),
        cmocka_unit_test(a_nan_is_a_status_unless_it_is_skipped),
        cmocka_unit_test(every_short_series_has_a_result_or_is_too_short),
        cmocka_unit_test(lags_cap_a_search),
        cmocka_unit_test(bad_calls_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
