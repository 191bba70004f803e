/* The inverse: round trips, history, and what it refuses. */
#include "series.h"
#include "support/device.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 10000 };

static hst_device *device;

static hst_status invert(hst_diff_options options, double *y, int64_t length, double *history,
                         int64_t history_length, int64_t start, double *x)
{
    options.size = sizeof options;
    hst_array in = hst_array_matrix(y, NULL, HST_F64, 1, length);
    hst_array levels = hst_array_matrix(history, NULL, HST_F64, 1, history_length);
    hst_array out = hst_array_matrix(x, NULL, HST_F64, 1, length);
    return hst_diff_invert(&options, &in, history ? &levels : NULL, start, &out, &test_error);
}

/* Prices from 100 whose logs move by about 1% a step. */
static double *prices_of(int64_t count)
{
    double *prices = test_walk(HST_F64, count, 0);
    for (int64_t i = 0; i < count; i++)
        prices[i] = 100 * exp(prices[i] / 60);
    return prices;
}

/* The worst error, relative to the price. The history is only what the warm-up lacks. */
static double round_trip(hst_diff_options options, double *prices)
{
    options.size = sizeof options;
    options.length = ROWS;
    int64_t window = 0;
    assert_ok(hst_diff_window(&options, &window, &test_error));
    bool partial = options.expanding || options.warmup == HST_WARMUP_PARTIAL;
    double *y = test_diff(device, options, prices, 1, ROWS, ROWS);
    double *x = test_doubles(ROWS);
    assert_ok(invert(options, y, ROWS, partial ? NULL : prices, window - 1, 0, x));
    double worst = 0;
    for (int64_t i = 0; i < ROWS; i++) {
        assert_near(x[i] / prices[i], 1, 1e-9);
        worst = fmax(worst, fabs(x[i] / prices[i] - 1));
    }
    free(x);
    free(y);
    return worst;
}

static void round_trips_hold_for_every_order(void **state)
{
    (void)state;
    const struct {
        const char *name;
        hst_diff_options options;
        int spacing; /* in hundredths */
    } kinds[] = {
        {"threshold, log, history", {.log = true}, 1},
        {"threshold, partial sums", {.warmup = HST_WARMUP_PARTIAL}, 1},
        {"window 500, history", {.window = 500}, 5},
        {"window 500, log, partial", {.window = 500, .log = true, .warmup = HST_WARMUP_PARTIAL}, 5},
        {"expanding, log", {.expanding = true, .log = true}, 50},
    };
    const double edges[] = {1e-4, 0.9999, 1.0001, 1.999, 1.9999};
    double *prices = prices_of(ROWS);
    for (int i = 0; i < COUNT(kinds); i++) {
        hst_diff_options options = kinds[i].options;
        int spacing = hst_device_native(device) ? 50 : kinds[i].spacing;
        double worst = 0;
        for (int point = -COUNT(edges); point * spacing <= 200; point++) {
            options.d = point < 0 ? edges[-1 - point] : point * spacing / 100.0;
            options.whole_first = options.d > 1;
            worst = fmax(worst, round_trip(options, prices));
        }
        printf("%s: worst error %.2g\n", kinds[i].name, worst);
    }
    free(prices);
}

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
    assert_ok(invert(options, y, 30, NULL, 0, 0, x));
    for (int i = 0; i < 30; i++)
        assert_near(x[i], 100, 1e-12);
    free(y);
}

static void an_exploding_recursion_is_refused(void **state)
{
    (void)state;
    double *prices = prices_of(ROWS);
    double *x = test_doubles(ROWS);
    hst_diff_options options = {.d = 1.5, .log = true, .warmup = HST_WARMUP_PARTIAL};
    double *y = test_diff(device, options, prices, 1, ROWS, ROWS);
    assert_fails(invert(options, y, ROWS, NULL, 0, 0, x), HST_INVALID, "--whole-first");
    assert_fails(invert(options, y, ROWS, NULL, 0, 0, x), HST_INVALID, "would pass 1e-09");

    /* The length that the message calls safe is. */
    const char *after = strstr(test_error.message, "after ");
    assert_non_null(after);
    int64_t safe = after ? strtoll(after + 6, NULL, 10) : 0;
    assert_in_range(safe, 500, 2000);
    assert_ok(invert(options, y, safe, NULL, 0, 0, x));
    for (int64_t i = 0; i < safe; i++)
        assert_near(log(x[i]), log(prices[i]), 1e-9 * log(100));

    options.whole_first = true;
    double worst = round_trip(options, prices);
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
    double *prices = prices_of(ALL);
    for (int64_t i = 0; i < ALL; i += 13)
        prices[i] = NAN;
    double x[ALL - KNOWN];
    hst_diff_options options = {.d = 1.3, .window = 50, .whole_first = true, .log = true};
    for (options.missing = HST_MISSING_SKIP; options.missing <= HST_MISSING_FFILL;
         options.missing++) {
        double *y = test_diff(device, options, prices, 1, ALL, ALL - KNOWN);
        assert_ok(invert(options, y, ALL - KNOWN, prices, KNOWN, KNOWN, x));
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

static void history_stands_in_only_for_missing_differences(void **state)
{
    (void)state;
    const hst_diff_options options = {.d = 1};
    double history[] = {1, 2, 4, 7, 11};
    double x[4];
    assert_ok(invert(options, (double[]){10, 10, NAN, 10}, 4, history, 5, 1, x));
    assert_memory_equal(x, ((double[]){11, 21, 7, 17}), sizeof x);
    assert_ok(invert(options, (double[]){10, NAN, 10, 10}, 4, history, 5, 5, x));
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
    assert_fails(invert(options, y, 4, NULL, 0, 0, x), HST_INVALID, "first 2 differences");
    assert_fails(invert(options, y + 2, 2, history, 1, 1, x), HST_INVALID, "history has 1");
    assert_fails(invert(options, y, 4, history, 3, 4, x), HST_INVALID, "start is 4");
    assert_fails(invert(options, y, 4, NULL, 0, -1, x), HST_INVALID, "start is -1");
    assert_fails(invert(options, y, 4, history, 3, 0, y), HST_INVALID, "overlaps");
    options.missing = HST_MISSING_ERROR;
    assert_ok(invert(options, y, 4, history, 3, 0, x));
    assert_fails(invert(options, y + 2, 2, history, 3, 3, x), HST_INVALID, "history, index [0, 2]");
    options.log = true;
    assert_fails(invert(options, y, 4, history, 3, 0, x), HST_INVALID, "log of -6");
    options.missing = (hst_missing)4;
    assert_fails(invert(options, y, 4, history, 3, 0, x), HST_INVALID, "missing 4");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(round_trips_hold_for_every_order),
        cmocka_unit_test(thirty_hundreds_come_back),
        cmocka_unit_test(an_exploding_recursion_is_refused),
        cmocka_unit_test(forecasts_follow_a_history_with_gaps),
        cmocka_unit_test(history_stands_in_only_for_missing_differences),
        cmocka_unit_test(many_strided_series_in_f32),
        cmocka_unit_test(bad_inversions_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
