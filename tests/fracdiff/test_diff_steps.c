/* The log and the rules for missing values on long series, ticks, and a filter's saved state. */
#include "series.h"
#include "support/device.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static hst_device *device;

static void assert_same(double found, double expected, double tolerance)
{
    if (isfinite(expected))
        assert_near(found, expected, tolerance);
    else
        assert_true(isnan(expected) ? isnan(found) : found == expected);
}

/* A window of one weight gives the log itself. */
static void check_logs(hst_dtype dtype)
{
    enum { VALUES = 30011 };
    bool is_f32 = dtype == HST_F32;
    double *x = test_doubles(VALUES);
    uint64_t seed = 1;
    for (int i = 0; i < VALUES; i++) {
        double width = i % 3 == 0 ? (is_f32 ? 88 : 709) : i % 3 == 1 ? 1 : 1e-4;
        x[i] = test_rounded(dtype, exp(width * test_uniform(&seed)));
    }
    const double rare[] = {1,
                           INFINITY,
                           NAN,
                           is_f32 ? FLT_TRUE_MIN : DBL_TRUE_MIN,
                           is_f32 ? FLT_MIN / 2 : DBL_MIN / 2,
                           is_f32 ? FLT_MIN : DBL_MIN,
                           is_f32 ? FLT_MAX : DBL_MAX};
    memcpy(x + 100, rare, sizeof rare);
    memcpy(x + VALUES - COUNT(rare), rare, sizeof rare);
    hst_diff_options options = {.window = 1, .log = true, .dtype = dtype};
    double *y = test_diff(device, options, x, 1, VALUES, VALUES);
    for (int i = 0; i < VALUES; i++) {
        long double exact = logl(x[i]);
        if (isfinite(exact) && exact != 0)
            assert_near((double)(y[i] - exact), 0, ldexp(test_epsilon(dtype), ilogbl(exact)));
        else
            assert_same(y[i], (double)exact, 0);
    }
    free(y);
    free(x);
}

static void logs_are_within_an_ulp(void **state)
{
    (void)state;
    for (int level = 0; level < 3 && test_use_level(device, level); level++) {
        check_logs(HST_F64);
        check_logs(HST_F32);
    }
}

/* Row 0 has no gaps, 1 scattered ones, 2 a late start and a long halt, 3 few values, and 4 none. */
enum { ROWS = 5 };
static double *walks_with_gaps(hst_dtype dtype, int64_t length)
{
    double *x = test_walk(dtype, ROWS * length, 5000);
    uint64_t seed = 2;
    for (int64_t t = 0; t < length; t++) {
        if (test_uniform(&seed) > 0.8)
            x[length + t] = NAN;
        if (t < length / 4 || (t > length / 3 && t < length - length / 9))
            x[2 * length + t] = NAN;
        if (t % 211 != 7)
            x[3 * length + t] = NAN;
        x[4 * length + t] = NAN;
    }
    return x;
}

/* By closing the gaps here, and running the plain direct sum. */
static void check_row(hst_diff_options options, const double *x, int64_t length, const double *y,
                      int64_t kept)
{
    double *steps = test_doubles(length);
    int64_t count = 0;
    bool fills = options.missing == HST_MISSING_FFILL;
    for (int64_t t = 0; t < length; t++) {
        if (!isnan(x[t]) || (fills && count > 0)) {
            steps[count] = isnan(x[t]) ? steps[count - 1] : log(x[t]);
            count++;
        }
    }
    hst_diff_options plain = options;
    plain.log = false;
    plain.missing = HST_MISSING_PROPAGATE;
    plain.method = HST_DIFF_DIRECT;
    double *sums = test_diff(device, plain, steps, 1, length, length);
    for (int64_t t = length - 1; t >= length - kept; t--) {
        bool is_step = count > 0 && (fills || !isnan(x[t]));
        assert_same(y[t - (length - kept)], is_step ? sums[--count] : NAN, 1e-13);
    }
    free(sums);
    free(steps);
}

static void long_series_match_their_steps(void **state)
{
    (void)state;
    enum { LENGTH = 100003 };
    double *x = walks_with_gaps(HST_F64, LENGTH);
    const hst_diff_options shapes[] = {
        {.d = 0.4, .window = 282},
        {.d = 1.3, .window = 20, .whole_first = true, .warmup = HST_WARMUP_PARTIAL},
        {.window = 1},
    };
    for (int i = 0; i < (hst_device_native(device) ? 1 : COUNT(shapes)); i++) {
        hst_diff_options options = shapes[i];
        options.log = true;
        for (options.missing = HST_MISSING_SKIP; options.missing <= HST_MISSING_FFILL;
             options.missing++) {
            for (int64_t kept = LENGTH; kept > 0; kept -= 60001) {
                double *y = test_diff(device, options, x, ROWS, LENGTH, kept);
                for (int64_t row = 0; row < ROWS; row++)
                    check_row(options, x + row * LENGTH, LENGTH, y + row * kept, kept);
                free(y);
            }
        }
    }
    free(x);
}

/* A GPU packs the steps for a window that no block's transform holds. */
static void a_long_window_steps_over_gaps(void **state)
{
    (void)state;
    enum { LENGTH = 30011, KEPT = 25000 };
    hst_device *cpu = NULL;
    assert_ok(hst_device_open("cpu", &cpu, &test_error));
    double *x = walks_with_gaps(HST_F64, LENGTH);
    hst_diff_options options = {.d = 0.5, .expanding = true, .log = true, .length = LENGTH};
    for (hst_missing rule = test_compiles_slowly(device); rule <= HST_MISSING_FFILL; rule++) {
        options.missing = rule;
        options.method = HST_DIFF_AUTO;
        double *found = test_diff(device, options, x, ROWS, LENGTH, KEPT);
        options.method = device == cpu ? HST_DIFF_DIRECT : HST_DIFF_AUTO;
        double *expected = test_diff(cpu, options, x, ROWS, LENGTH, KEPT);
        for (int i = 0; i < ROWS * KEPT; i++)
            assert_same(found[i], expected[i], 1e-12);
        free(expected);
        free(found);
    }
    free(x);
}

static void the_first_bad_value_is_named(void **state)
{
    (void)state;
    enum { LENGTH = 90000 };
    double *x = test_walk(HST_F64, 3 * (int64_t)LENGTH, 5000);
    double *y = test_doubles(3 * (int64_t)LENGTH);
    hst_diff_options options = {.size = sizeof options, .d = 1, .log = true};
    HST_SCOPED(diff) plan = NULL;
    assert_ok(hst_diff_create(device, &options, &plan, &test_error));
    x[LENGTH + 80000] = 0;
    x[2 * LENGTH + 5] = -1;
    hst_array in = hst_array_matrix(x, NULL, HST_F64, 3, LENGTH);
    for (int64_t kept = 1; kept <= LENGTH; kept += LENGTH - 1) {
        hst_array out = hst_array_matrix(y, NULL, HST_F64, 3, kept);
        assert_fails(hst_diff_run(plan, &in, &out, NULL, &test_error), HST_INVALID, "[1, 80000]");
    }
    free(y);
    free(x);
}

/* Through a matrix that is wider than the window, into a new filter. */
static void move_state(hst_diff *plan, hst_diff_options options, hst_diff_filter **filter)
{
    int64_t window = 0;
    int64_t steps[ROWS];
    assert_ok(hst_diff_window(&options, &window, &test_error));
    double *room = test_doubles(ROWS * (window + 3));
    hst_array recent = hst_array_matrix(room, NULL, options.dtype, ROWS, window + 3);
    assert_ok(hst_diff_filter_save(*filter, &recent, steps, &test_error));
    hst_diff_filter_free(*filter);
    assert_ok(hst_diff_filter_create(plan, ROWS, filter, &test_error));
    assert_ok(hst_diff_filter_restore(*filter, &recent, steps, &test_error));
    free(room);
}

/* Mostly ticks, with a block and a move to a new filter now and then. */
static void check_ticks(hst_diff_options options, int64_t length)
{
    double *x = walks_with_gaps(options.dtype, length);
    x[length / 2] = INFINITY;
    options.size = sizeof options;
    options.method = HST_DIFF_DIRECT;
    options.length = options.expanding ? length : 0;
    double *expected = test_diff(device, options, x, ROWS, length, length);
    hst_array all = test_rows_create(device, options.dtype, ROWS, length, x);
    HST_SCOPED(diff) plan = NULL;
    hst_diff_filter *filter = NULL;
    assert_ok(hst_diff_create(device, &options, &plan, &test_error));
    assert_ok(hst_diff_filter_create(plan, ROWS, &filter, &test_error));
    hst_array block = all;
    for (int64_t done = 0, turn = 0; done < length; done += block.shape[1], turn++) {
        block.offset = all.offset + done * (int64_t)hst_dtype_size(all.dtype);
        block.shape[1] = turn % 401 == 9 && done + 50 <= length ? 50 : 1;
        if (turn % 613 < 2 || turn == 30)
            move_state(plan, options, &filter);
        assert_ok(hst_diff_filter_push(filter, &block, &block, &test_error));
    }
    hst_diff_filter_free(filter);
    double *found = test_rows_take(&all);
    for (int64_t i = 0; i < ROWS * length; i++)
        assert_same(found[i], expected[i], 0);
    free(found);
    free(expected);
    free(x);
}

static void ticks_and_restored_filters_are_the_direct_sum(void **state)
{
    (void)state;
    const hst_diff_options shapes[] = {
        {.d = 0.4, .window = 20, .log = true},
        {.d = 0.4, .window = 282, .log = true},
        {.d = 0.4, .window = 700, .warmup = HST_WARMUP_PARTIAL, .log = true, .dtype = HST_F32},
        {.d = 2.5, .window = 140, .whole_first = true, .warmup = HST_WARMUP_PARTIAL},
        {.d = 1.3, .expanding = true, .log = true},
        {.d = 1, .dtype = HST_F32},
        {.d = 0},
    };
    bool is_cpu = !hst_device_native(device);
    for (int level = 0; level < 3 && test_use_level(device, level); level++) {
        for (int i = 0; i < (is_cpu ? COUNT(shapes) : 1); i++) {
            hst_diff_options options = shapes[i];
            for (options.missing = 0; options.missing < HST_MISSING_ERROR; options.missing++)
                check_ticks(options, is_cpu ? 1500 : 120);
        }
    }
}

static void a_state_is_the_latest_steps(void **state)
{
    (void)state;
    hst_diff_options options = {
        .size = sizeof options, .d = 0.5, .window = 3, .missing = HST_MISSING_SKIP};
    HST_SCOPED(diff) plan = NULL;
    HST_SCOPED(diff_filter) filter = NULL;
    assert_ok(hst_diff_create(device, &options, &plan, &test_error));
    assert_ok(hst_diff_filter_create(plan, 2, &filter, &test_error));
    hst_array past =
        hst_array_matrix((double[]){1, 2, 3, 4, NAN, 5, NAN, NAN}, NULL, HST_F64, 2, 4);
    assert_ok(hst_diff_filter_push(filter, &past, NULL, &test_error));
    double values[6] = {9, 9, 9, 9, 9, 9};
    int64_t steps[2];
    hst_array recent = hst_array_matrix(values, NULL, HST_F64, 2, 3);
    hst_array narrow = hst_array_matrix(values, NULL, HST_F64, 2, 2);
    assert_fails(hst_diff_filter_save(filter, &narrow, steps, &test_error), HST_INVALID,
                 "window of 3");
    assert_fails(hst_diff_filter_restore(filter, &recent, (int64_t[]){1, -1}, &test_error),
                 HST_INVALID, "series 1 has -1 steps");
    values[5] = NAN;
    assert_fails(hst_diff_filter_restore(filter, &recent, (int64_t[]){1, 1}, &test_error),
                 HST_INVALID, "series 1 hold a NaN");
    assert_ok(hst_diff_filter_save(filter, &recent, steps, &test_error));
    const double expected[] = {2, 3, 4, 0, 0, 5};
    assert_memory_equal(values, expected, sizeof values);
    assert_int_equal(steps[0], 4);
    assert_int_equal(steps[1], 1);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(long_series_match_their_steps),
        cmocka_unit_test(a_long_window_steps_over_gaps),
        cmocka_unit_test(the_first_bad_value_is_named),
        cmocka_unit_test(a_state_is_the_latest_steps),
        cmocka_unit_test(logs_are_within_an_ulp),
        cmocka_unit_test(ticks_and_restored_filters_are_the_direct_sum),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
