/* The plan's contract: known results, history, causality, arrays and refusals. */
#include "series.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static hst_device *device;

static void one_difference_keeps_the_length(void **state)
{
    (void)state;
    double *y = test_diff(device, (hst_diff_options){.d = 1}, (double[]){1, 2, 4, 7, 0}, 1, 5, 5);
    assert_true(isnan(y[0]));
    assert_memory_equal(y + 1, ((double[]){1, 2, 3, -7}), sizeof(double[4]));
    free(y);
}

static void an_expanding_window_takes_no_mean_off(void **state)
{
    (void)state;
    double *y = test_diff(device, (hst_diff_options){.d = 0.5, .expanding = true},
                          (double[]){1, 2, 3, 4, 5}, 1, 5, 5);
    assert_memory_equal(y, ((double[]){1, 1.5, 1.875, 2.1875, 2.4609375}), sizeof(double[5]));
    free(y);
}

/* Neither later values, nor where the series is cut, change a bit of an earlier result. */
static void the_direct_sum_is_causal_bit_for_bit(void **state)
{
    (void)state;
    const int64_t length = 3000;
    for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++) {
        hst_diff_options options = {.d = 0.4,
                                    .window = 300,
                                    .warmup = HST_WARMUP_PARTIAL,
                                    .method = HST_DIFF_DIRECT,
                                    .dtype = dtype};
        double *x = test_walk(dtype, length, 100);
        double *whole = test_diff(device, options, x, 1, length, length);
        for (int64_t cut = length - 1; cut > 0; cut = cut * 5 / 8) {
            x[cut] = cut % 2 ? 1e30 : NAN;
            double *changed = test_diff(device, options, x, 1, length, length);
            double *piece = test_diff(device, options, x, 1, cut, cut - cut / 3);
            assert_memory_equal(changed, whole, (size_t)cut * sizeof *whole);
            assert_memory_equal(piece, whole + cut / 3, (size_t)(cut - cut / 3) * sizeof *whole);
            free(changed);
            free(piece);
        }
        free(whole);
        free(x);
    }
}

static void a_shorter_output_gets_the_last_results(void **state)
{
    (void)state;
    const int64_t length = 30011;
    const int64_t windows[] = {5, 318, 9000};
    const int64_t kepts[] = {0, 1, 17, 20000, length - 100, length - 1};
    double *x = test_walk(HST_F64, 2 * length, 50);
    for (int w = 0; w < 2 * COUNT(windows); w++) {
        hst_diff_options options = {
            .d = 0.4, .window = windows[w / 2], .warmup = (hst_warmup)(1 + w % 2)};
        double *whole = test_diff(device, options, x, 2, length, length);
        for (int k = 0; k < COUNT(kepts); k++) {
            double *last = test_diff(device, options, x, 2, length, kepts[k]);
            for (int64_t i = 0; i < 2 * kepts[k]; i++) {
                double expected = whole[i + (i / kepts[k] + 1) * (length - kepts[k])];
                if (!isnan(expected) || !isnan(last[i]))
                    assert_near(last[i], expected, 1e-12);
            }
            free(last);
        }
        free(whole);
    }
    free(x);
}

static hst_diff *plan_for(hst_diff_options options)
{
    hst_diff *plan = NULL;
    options.size = sizeof options;
    assert_ok(hst_diff_create(device, &options, &plan, &test_error));
    return plan;
}

/* Series down the columns, as a table holds them, on a stream, with the plan freed at once. */
static void host_columns_are_differenced_on_a_stream(void **state)
{
    (void)state;
    enum { SERIES = 3, LENGTH = 1000, VALUES = SERIES * LENGTH };
    static double table[VALUES];
    static double results[VALUES];
    hst_diff_options options = {.d = 0.4, .window = 318, .warmup = HST_WARMUP_PARTIAL};
    double *x = test_walk(HST_F64, VALUES, 10);
    double *expected = test_diff(device, options, x, SERIES, LENGTH, LENGTH);
    for (int i = 0; i < VALUES; i++)
        table[i % LENGTH * SERIES + i / LENGTH] = x[i];
    hst_array in = {table, .rank = 2, .shape = {SERIES, LENGTH}, .strides = {1, SERIES}};
    hst_array out = in;
    out.data = results;
    HST_SCOPED(stream) stream = NULL;
    assert_ok(hst_stream_create(device, &stream, &test_error));
    hst_diff *plan = plan_for(options);
    assert_ok(hst_diff_run(plan, &in, &out, stream, &test_error));
    hst_diff_free(plan);
    assert_ok(hst_stream_wait(stream, &test_error));
    for (int i = 0; i < VALUES; i++)
        assert_near(results[i % LENGTH * SERIES + i / LENGTH], expected[i], 0);
    free(expected);
    free(x);
}

static void the_plan_picks_by_the_window(void **state)
{
    (void)state;
    const hst_diff_options options[] = {{.d = 0.5, .window = 10},
                                        {.d = 0.5, .window = 318},
                                        {.d = 0.5, .expanding = true, .length = 30011}};
    const char *const names[] = {"direct", "overlap-save", "fft"};
    for (int i = 0; i < COUNT(options); i++) {
        hst_diff *plan = plan_for(options[i]);
        assert_string_equal(hst_diff_method_name(plan), names[i]);
        hst_diff_free(plan);
    }
}

static void refuse_run(hst_diff *plan, hst_array in, hst_array out, const char *words)
{
    assert_fails(hst_diff_run(plan, &in, &out, NULL, &test_error), HST_INVALID, words);
}

static hst_array matrix(double *values, int64_t rows, int64_t columns)
{
    return hst_array_matrix(values, NULL, HST_F64, rows, columns);
}

static void bad_runs_are_refused(void **state)
{
    (void)state;
    double x[40] = {0};
    double y[40];
    hst_diff *plan = plan_for((hst_diff_options){.d = 0.5, .window = 10});
    refuse_run(plan, matrix(x, 1, 5), matrix(y, 1, 5),
               "the window is 10 values, but the series has only 5; raise the threshold");
    refuse_run(plan, matrix(x, 2, 20), matrix(y, 1, 20), "as many rows");
    refuse_run(plan, matrix(x, 1, 20), matrix(y, 1, 21), "no longer");
    refuse_run(plan, matrix(x, 1, 20), matrix(x + 19, 1, 20), "overlaps the input");
    refuse_run(plan, matrix(NULL, 1, 20), matrix(y, 1, 20), "the input");
    refuse_run(plan, hst_array_matrix(x, NULL, HST_F32, 1, 20), matrix(y, 1, 20), "is f32");
    refuse_run(NULL, matrix(x, 1, 20), matrix(y, 1, 20), "NULL");
    hst_diff_free(plan);
    plan = plan_for((hst_diff_options){.d = 0.5, .expanding = true, .length = 19});
    refuse_run(plan, matrix(x, 1, 20), matrix(y, 1, 20), "plan is for 19");
    hst_diff_free(plan);
    hst_diff_options options = {sizeof options, .d = 200, .window = 300, .dtype = HST_F32};
    assert_fails(hst_diff_create(device, &options, &plan, &test_error), HST_INVALID,
                 "too large for f32");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_difference_keeps_the_length),
        cmocka_unit_test(an_expanding_window_takes_no_mean_off),
        cmocka_unit_test(the_direct_sum_is_causal_bit_for_bit),
        cmocka_unit_test(a_shorter_output_gets_the_last_results),
        cmocka_unit_test(host_columns_are_differenced_on_a_stream),
        cmocka_unit_test(the_plan_picks_by_the_window),
        cmocka_unit_test(bad_runs_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
