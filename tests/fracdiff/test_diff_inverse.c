/* The inverse: partial sums, history, and what it refuses. */
#include "inverting.h"
#include "support/device.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static hst_device *device;

/* Differencing by -d instead would give 65.36. */
static void thirty_hundreds_come_back(void **state)
{
    (void)state;
    double hundreds[30];
    double x[30];
    for (int i = 0; i < 30; i++)
        hundreds[i] = 100;
    hst_diff_options options = {.d = 0.5, .window = 10, .warmup = HST_WARMUP_PARTIAL};
    double *y = test_diff(device, options, hundreds, 1, 30, 30);
    assert_ok(test_invert(options, y, 30, NULL, 0, 0, x));
    for (int i = 0; i < 30; i++)
        assert_near(x[i], 100, 1e-12);
    free(y);
}

static void an_exploding_recursion_is_refused(void **state)
{
    (void)state;
    double *prices = test_prices(ROUND_TRIP_ROWS);
    double *x = test_doubles(ROUND_TRIP_ROWS);
    hst_diff_options options = {.d = 1.5, .log = true, .warmup = HST_WARMUP_PARTIAL};
    double *y = test_diff(device, options, prices, 1, ROUND_TRIP_ROWS, ROUND_TRIP_ROWS);
    assert_fails(test_invert(options, y, ROUND_TRIP_ROWS, NULL, 0, 0, x), HST_INVALID,
                 "whole differences first");
    assert_fails(test_invert(options, y, ROUND_TRIP_ROWS, NULL, 0, 0, x), HST_INVALID,
                 "would pass 1e-09");

    /* The length that the message calls safe is. */
    const char *after = strstr(test_error.message, "after ");
    assert_non_null(after);
    int64_t safe = after ? strtoll(after + 6, NULL, 10) : 0;
    assert_in_range(safe, 500, 2000);
    assert_ok(test_invert(options, y, safe, NULL, 0, 0, x));
    for (int64_t i = 0; i < safe; i++)
        assert_near(log(x[i]), log(prices[i]), 1e-9 * log(100));

    options.whole_first = true;
    double worst = test_round_trip(device, options, prices);
    printf("d 1.5, whole first: worst error %.2g\n", worst);
    assert_true(worst < 6e-14);
    free(y);
    free(x);
    free(prices);
}

static void forecasts_follow_a_history_with_gaps(void **state)
{
    (void)state;
    enum { ALL = 3000, KNOWN = 2900 };
    double *prices = test_prices(ALL);
    for (int64_t i = 0; i < ALL; i += 13)
        prices[i] = NAN;
    double x[ALL - KNOWN];
    hst_diff_options options = {.d = 1.3, .window = 50, .whole_first = true, .log = true};
    for (options.missing = HST_MISSING_SKIP; options.missing <= HST_MISSING_FFILL;
         options.missing++) {
        double *y = test_diff(device, options, prices, 1, ALL, ALL - KNOWN);
        assert_ok(test_invert(options, y, ALL - KNOWN, prices, KNOWN, KNOWN, x));
        for (int64_t t = KNOWN; t < ALL; t++) {
            if (isnan(prices[t]) && options.missing == HST_MISSING_SKIP)
                assert_true(isnan(x[t - KNOWN]));
            else
                assert_near(x[t - KNOWN], prices[t - (isnan(prices[t]) != 0)], 1e-9);
        }
        free(y);
    }
    free(prices);
}

/* The differences come from the direct sum, and the lengths lie around the edges of blocks. */
static void an_expanding_inverse_undoes_the_direct_sum(void **state)
{
    (void)state;
    const int64_t lengths[] = {2047, 2048, 2049, 4096, 4097, 6151};
    const double orders[] = {-0.4, 0.3, 1.4};
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        int64_t length = lengths[i];
        int64_t known = i % 2 ? 0 : length / 2;
        double *prices = test_prices(length);
        double *x = test_doubles(length);
        hst_diff_options options = {
            .d = orders[i % 3], .expanding = true, .method = HST_DIFF_DIRECT};
        double *y = test_diff(device, options, prices, 1, length, length);
        assert_ok(test_invert(options, y + known, length - known, prices, known, known, x));
        for (int64_t t = known; t < length; t++)
            assert_near(x[t - known], prices[t], 1e-10 * prices[t]);

        /* A gap spoils every later level, and no earlier one. */
        int64_t gap = length / 3;
        y[gap] = NAN;
        assert_ok(test_invert(options, y, length, NULL, 0, 0, x));
        assert_near(x[gap - 1], prices[gap - 1], 1e-10 * prices[gap - 1]);
        for (int64_t t = gap; t < length; t++)
            assert_true(isnan(x[t]));
        free(y);
        free(x);
        free(prices);
    }
}

static void history_stands_in_only_for_missing_differences(void **state)
{
    (void)state;
    const hst_diff_options options = {.d = 1};
    double history[] = {1, 2, 4, 7, 11};
    double x[4];
    assert_ok(test_invert(options, (double[]){10, 10, NAN, 10}, 4, history, 5, 1, x));
    assert_memory_equal(x, ((double[]){11, 21, 7, 17}), sizeof x);
    assert_ok(test_invert(options, (double[]){10, NAN, 10, 10}, 4, history, 5, 5, x));
    assert_true(x[0] == 21 && isnan(x[1]) && isnan(x[2]) && isnan(x[3]));
}

static void many_strided_series_in_f32(void **state)
{
    (void)state;
    enum { SERIES = 9, LENGTH = 1031 };
    static float in[LENGTH][SERIES];
    static float out[LENGTH][SERIES];
    hst_diff_options options = {.size = sizeof options, .d = 0.4, .dtype = HST_F32};
    options.warmup = HST_WARMUP_PARTIAL;
    double *x = test_walk(HST_F32, (int64_t)SERIES * LENGTH, 100);
    double *y = test_diff(device, options, x, SERIES, LENGTH, LENGTH);
    for (int i = 0; i < SERIES * LENGTH; i++)
        in[i % LENGTH][i / LENGTH] = (float)y[i];
    hst_array from = {in, .dtype = HST_F32, .rank = 2, {SERIES, LENGTH}, {1, SERIES}};
    hst_array to = from;
    to.data = out;
    assert_ok(hst_diff_invert(&options, &from, NULL, 0, &to, &test_error));
    for (int i = 0; i < SERIES * LENGTH; i++)
        assert_near(out[i % LENGTH][i / LENGTH], x[i], 1e-3);
    free(y);
    free(x);
}

static void bad_inversions_are_refused(void **state)
{
    (void)state;
    hst_diff_options options = {.d = 0.5, .window = 3};
    double y[] = {NAN, NAN, 1, 1};
    double history[] = {5, -6, NAN};
    double x[4];
    assert_fails(test_invert(options, y, 4, NULL, 0, 0, x), HST_INVALID, "first 2 differences");
    assert_fails(test_invert(options, y + 2, 2, history, 1, 1, x), HST_INVALID, "history has 1");
    assert_fails(test_invert(options, y, 4, history, 3, 4, x), HST_INVALID, "start is 4");
    assert_fails(test_invert(options, y, 4, NULL, 0, -1, x), HST_INVALID, "start is -1");
    assert_fails(test_invert(options, y, 4, history, 3, 0, y), HST_INVALID, "overlaps");
    options.missing = HST_MISSING_ERROR;
    assert_ok(test_invert(options, y, 4, history, 3, 0, x));
    assert_fails(test_invert(options, y + 2, 2, history, 3, 3, x), HST_INVALID,
                 "history, index [0, 2]");
    options.log = true;
    assert_fails(test_invert(options, y, 4, history, 3, 0, x), HST_INVALID, "log of -6");
    options.missing = (hst_missing)4;
    assert_fails(test_invert(options, y, 4, history, 3, 0, x), HST_INVALID, "missing 4");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thirty_hundreds_come_back),
        cmocka_unit_test(an_exploding_recursion_is_refused),
        cmocka_unit_test(forecasts_follow_a_history_with_gaps),
        cmocka_unit_test(an_expanding_inverse_undoes_the_direct_sum),
        cmocka_unit_test(history_stands_in_only_for_missing_differences),
        cmocka_unit_test(many_strided_series_in_f32),
        cmocka_unit_test(bad_inversions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
