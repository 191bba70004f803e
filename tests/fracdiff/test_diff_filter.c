/* The rules for missing values, and the streaming filter's agreement with whole series. */
#include "series.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>

enum { SERIES = 3, LENGTH = 701 };

static hst_device *device;

static void check_rule(hst_diff_options options, const double *expected)
{
    const double x[] = {NAN, 1, 3, NAN, 7, 12};
    options.d = 1;
    for (int64_t kept = 6; kept >= 3; kept -= 3) {
        double *y = test_diff(device, options, x, 1, 6, kept);
        for (int64_t i = 0; i < kept; i++)
            assert_true(isnan(expected[6 - kept + i]) ? isnan(y[i])
                                                      : y[i] == expected[6 - kept + i]);
        free(y);
    }
}

static void each_rule_gives_its_results(void **state)
{
    (void)state;
    check_rule((hst_diff_options){0}, (double[]){NAN, NAN, 2, NAN, NAN, 5});
    check_rule((hst_diff_options){.missing = HST_MISSING_SKIP}, (double[]){NAN, NAN, 2, NAN, 4, 5});
    check_rule((hst_diff_options){.missing = HST_MISSING_FFILL}, (double[]){NAN, NAN, 2, 0, 4, 5});
    check_rule((hst_diff_options){.missing = HST_MISSING_SKIP, .warmup = HST_WARMUP_PARTIAL},
               (double[]){NAN, 1, 2, NAN, 4, 5});
}

static hst_diff *plan_of(hst_diff_options options)
{
    hst_diff *plan = NULL;
    options.size = sizeof options;
    assert_ok(hst_diff_create(device, &options, &plan, &test_error));
    return plan;
}

/* Feeds the series in place, in blocks whose lengths go round `blocks`. */
static void feed(hst_diff_options options, const hst_array *all, const int64_t blocks[4])
{
    hst_diff *plan = plan_of(options);
    hst_diff_filter *filter = NULL;
    assert_ok(hst_diff_filter_create(plan, SERIES, &filter, &test_error));
    hst_array block = *all;
    for (int64_t done = 0, turn = 0; done < LENGTH; done += block.shape[1], turn++) {
        block.offset = all->offset + done * (int64_t)hst_dtype_size(all->dtype);
        block.shape[1] = blocks[turn % 4] < LENGTH - done ? blocks[turn % 4] : LENGTH - done;
        assert_ok(hst_diff_filter_push(filter, &block, &block, &test_error));
    }
    hst_diff_filter_free(filter);
    hst_diff_free(plan);
}

static void check_streamed(hst_diff_options options, const int64_t blocks[4])
{
    double *x = test_walk(options.dtype, (int64_t)SERIES * LENGTH, 100);
    for (int64_t i = 0; i < LENGTH; i++)
        x[LENGTH + i] = i < 90 || i % 7 == 0 ? NAN : x[LENGTH + i];
    x[2 * LENGTH + 300] = NAN;
    options.length = options.expanding ? LENGTH : 0;
    double *expected = test_diff(device, options, x, SERIES, LENGTH, LENGTH);
    hst_array all = test_rows_create(device, options.dtype, SERIES, LENGTH, x);
    feed(options, &all, blocks);
    double *found = test_rows_take(&all);
    /* Twice the FFT's bound, for W under 4 and values under 130. */
    double tolerance = options.method == HST_DIFF_DIRECT ? 0 : 8320 * test_epsilon(options.dtype);
    for (int64_t i = 0; i < (int64_t)SERIES * LENGTH; i++) {
        assert_true(!isnan(found[i]) == !isnan(expected[i]));
        if (!isnan(expected[i]))
            assert_near(found[i], expected[i], tolerance);
    }
    free(found);
    free(expected);
    free(x);
}

static void ticks_and_blocks_agree_with_whole_series(void **state)
{
    (void)state;
    const hst_diff_options shapes[] = {
        {.d = 0.4, .window = 60},
        {.d = 0.4, .window = 60, .warmup = HST_WARMUP_PARTIAL, .dtype = HST_F32},
        {.d = 1.5, .window = 40, .whole_first = true, .log = true},
        {.d = 0.3, .expanding = true},
        {.d = 0},
    };
    bool is_cpu = !hst_device_native(device);
    for (int i = 0; i < (is_cpu ? COUNT(shapes) : 1); i++) {
        hst_diff_options options = shapes[i];
        for (options.missing = 0; options.missing < HST_MISSING_ERROR; options.missing++) {
            for (options.method = HST_DIFF_DIRECT; options.method <= HST_DIFF_FFT;
                 options.method++) {
                check_streamed(options, (int64_t[]){1, 59, 0, 131});
                if (is_cpu)
                    check_streamed(options, (int64_t[]){1, 1, 1, 1});
            }
        }
    }
}

static hst_status push(hst_diff_filter *filter, double *values, int64_t count, bool wants_results)
{
    hst_array block = hst_array_matrix(values, NULL, HST_F64, 2, count);
    return hst_diff_filter_push(filter, &block, wants_results ? &block : NULL, &test_error);
}

static void a_refused_block_leaves_the_filter_as_it_was(void **state)
{
    (void)state;
    hst_diff *plan = plan_of((hst_diff_options){.d = 1, .log = true, .missing = HST_MISSING_ERROR});
    hst_diff_filter *filter = NULL;
    assert_fails(hst_diff_filter_create(plan, 0, &filter, &test_error), HST_INVALID, "series is 0");
    assert_ok(hst_diff_filter_create(plan, 2, &filter, &test_error));
    assert_ok(push(filter, (double[]){1, 2, 3, 4}, 2, false));
    assert_fails(push(filter, (double[]){5, 6, 7, -8}, 2, true), HST_INVALID,
                 "[1, 3]: cannot take the log of -8");
    assert_fails(push(filter, (double[]){5, NAN}, 1, true), HST_INVALID,
                 "[1, 2]: the value is miss");
    double tick[] = {6, 20};
    hst_array one_series = hst_array_matrix(tick, NULL, HST_F64, 1, 2);
    assert_fails(hst_diff_filter_push(filter, &one_series, NULL, &test_error), HST_INVALID,
                 "has 2 series");
    assert_ok(push(filter, tick, 1, true));
    assert_near(tick[0], log(3), 1e-15);
    assert_near(tick[1], log(5), 1e-15);
    hst_diff_filter_free(filter);
    hst_diff_free(plan);
}

static void an_expanding_filter_stops_at_the_plans_length(void **state)
{
    (void)state;
    hst_diff *plan = plan_of((hst_diff_options){.d = 0.5, .expanding = true, .length = 2});
    hst_diff_filter *filter = NULL;
    assert_ok(hst_diff_filter_create(plan, 2, &filter, &test_error));
    assert_ok(push(filter, (double[]){1, 2, 3, 4}, 2, true));
    assert_fails(push(filter, (double[]){1, 2}, 1, true), HST_INVALID, "plan is for 2");
    hst_diff_filter_free(filter);
    hst_diff_free(plan);
}

/* In several pieces of each method, against the product's own weights in long double. */
static void whole_differences_first_match_their_product(void **state)
{
    (void)state;
    enum { LONG = 20011, KEPT = 70 };
    double *x = test_walk(HST_F64, LONG, 1000);
    double *weights = test_weights(0.25, KEPT + 2);
    weights[KEPT] = weights[KEPT + 1] = 0;
    for (int pass = 0; pass < 2; pass++)
        for (int k = KEPT + 1; k > 0; k--)
            weights[k] -= weights[k - 1];
    hst_diff_options options = {
        .d = 2.25, .window = KEPT, .whole_first = true, .warmup = HST_WARMUP_PARTIAL};
    for (options.method = HST_DIFF_DIRECT; options.method <= HST_DIFF_FFT; options.method++) {
        double *y = test_diff(device, options, x, 1, LONG, LONG);
        for (int64_t t = 0; t < LONG; t++) {
            double largest = 0;
            double expected = (double)test_direct_sum(weights, KEPT + 2, x, t, &largest);
            assert_near(y[t], expected, 8 * test_epsilon(HST_F64) * 5 * largest);
        }
        free(y);
    }
    free(weights);
    free(x);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_gives_its_results),
        cmocka_unit_test(ticks_and_blocks_agree_with_whole_series),
        cmocka_unit_test(a_refused_block_leaves_the_filter_as_it_was),
        cmocka_unit_test(an_expanding_filter_stops_at_the_plans_length),
        cmocka_unit_test(whole_differences_first_match_their_product),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
