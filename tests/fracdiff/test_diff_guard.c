/* Series that a plain FFT convolution gets wrong: NaN, infinity, outliers, jumps and levels. */
#include "series.h"
#include "support/device.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { LENGTH = 30011 };

static hst_device *device;

/* A window for each method, and an expanding one. */
static const hst_diff_options shapes[] = {
    {.d = 0.5, .window = 44, .method = HST_DIFF_DIRECT},
    {.d = 0.5, .window = 3, .method = HST_DIFF_FFT},
    {.d = 0.5, .window = 44, .method = HST_DIFF_FFT},
    {.d = 0.5, .window = 927, .warmup = HST_WARMUP_PARTIAL},
    {.d = 0.5, .window = 9000},
    {.d = 0.5, .window = 13000, .warmup = HST_WARMUP_PARTIAL},
    {.d = 0.5, .expanding = true},
};

/* The spoilt series lies between two ordinary ones, which must not notice it. */
static void check_spoilt(double (*spoil)(double value, int64_t at, double huge))
{
    for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++) {
        double *x = test_walk(dtype, 3 * (int64_t)LENGTH, 100);
        double huge = (dtype == HST_F32 ? FLT_MAX : DBL_MAX) / 8;
        for (int64_t at = 0; at < LENGTH; at++)
            x[LENGTH + at] = test_rounded(dtype, spoil(x[LENGTH + at], at, huge));
        for (int i = 0; i < COUNT(shapes); i++) {
            hst_diff_options options = shapes[i];
            options.dtype = dtype;
            test_check_diff(device, options, x, 3, LENGTH);
        }
        free(x);
    }
}

#define SPOILT(name, expression)                                  \
    static double name##_value(double x, int64_t at, double huge) \
    {                                                             \
        (void)x, (void)at, (void)huge;                            \
        return expression;                                        \
    }                                                             \
    static void name(void **state)                                \
    {                                                             \
        (void)state;                                              \
        check_spoilt(name##_value);                               \
    }

SPOILT(one_nan, at == 14321 ? NAN : x)
SPOILT(infinities_at_the_ends, at == 0 ? INFINITY : at == LENGTH - 1 ? -INFINITY : x)
SPOILT(a_late_start, at < 4100 ? NAN : x)
SPOILT(scattered_nans, at > 15000 && (at * at) % 1013 < 3 ? NAN : x)
SPOILT(only_nans, NAN)
SPOILT(one_outlier, at == 15000 ? 1e18 : x)
SPOILT(outliers_of_many_sizes, at % 3001 == 3000 ? pow(30, (double)at / 3001) : x)
SPOILT(an_outlier_beside_a_nan, at == 15000 ? -1e15 : at == 29000 ? NAN : x)
SPOILT(a_jump_up_and_down, at > 14000 && at < 16000 ? 1e12 * x : x)
SPOILT(exponential_growth, exp((double)at / 500) * x)
SPOILT(mostly_zeros, at % 14000 == 13999 ? x : 0)
SPOILT(values_near_overflow, at > 15000 ? huge * sin(x) : x)

/* A direct sum in f64 is only good to 1e-10 here. */
static void a_level_costs_the_fft_nothing(void **state)
{
    (void)state;
    double *x = test_walk(HST_F64, LENGTH, 1e6);
    for (int i = 3; i < COUNT(shapes); i++) {
        int64_t window = shapes[i].expanding ? LENGTH : shapes[i].window;
        double *weights = test_weights(shapes[i].d, window);
        double *y = test_diff(device, shapes[i], x, 1, LENGTH, LENGTH);
        for (int64_t at = 13000; at < LENGTH; at += 41) {
            double largest = 0;
            double expected = (double)test_direct_sum(weights, window, x, at, &largest);
            assert_near(y[at], expected, 2 * DBL_EPSILON * expected + 1e-12);
        }
        free(y);
        free(weights);
    }
    free(x);
}

/* Every term rounds the same way, so the direct sum's error grows as the window, not its root. */
static void equal_terms_keep_to_the_worst_case_bound(void **state)
{
    (void)state;
    enum { TERMS = 4000, DIRECT_HEAD = 256 };
    for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++) {
        double *x = test_doubles(TERMS);
        for (int64_t at = 0; at < TERMS; at++)
            x[at] = test_rounded(dtype, 0.1);
        double unit = test_epsilon(dtype) * x[0];
        for (hst_diff_method method = HST_DIFF_DIRECT; method <= HST_DIFF_FFT; method++) {
            hst_diff_options sum = {.d = -1, .expanding = true, .method = method, .dtype = dtype};
            double *y = test_diff(device, sum, x, 1, TERMS, TERMS);
            for (int64_t at = 0; at < TERMS; at++) {
                bool is_direct = method == HST_DIFF_DIRECT || at < DIRECT_HEAD;
                double terms = (double)(at + 1);
                double roundings = is_direct ? (1 + terms / 2) * terms : 8.0 * TERMS;
                assert_near(y[at], terms * x[0], roundings * unit);
            }
            free(y);
        }
        free(x);
    }
}

/* The bound would allow a little more: here the results that cannot see it are as good as ever. */
static void an_outlier_leaves_other_results_alone(void **state)
{
    (void)state;
    double *x = test_walk(HST_F64, LENGTH, 100);
    for (int i = 0; i < COUNT(shapes); i++) {
        x[15000] = 100;
        double *before = test_diff(device, shapes[i], x, 1, LENGTH, LENGTH);
        x[15000] = 1e15;
        double *after = test_diff(device, shapes[i], x, 1, LENGTH, LENGTH);
        for (int64_t at = shapes[i].window; at < LENGTH; at++)
            if (at < 15000 || (!shapes[i].expanding && at >= 15000 + shapes[i].window))
                assert_near(after[at], before[at], 5e-13);
        free(before);
        free(after);
    }
    free(x);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_nan),
        cmocka_unit_test(infinities_at_the_ends),
        cmocka_unit_test(a_late_start),
        cmocka_unit_test(scattered_nans),
        cmocka_unit_test(only_nans),
        cmocka_unit_test(one_outlier),
        cmocka_unit_test(outliers_of_many_sizes),
        cmocka_unit_test(an_outlier_beside_a_nan),
        cmocka_unit_test(a_jump_up_and_down),
        cmocka_unit_test(exponential_growth),
        cmocka_unit_test(mostly_zeros),
        cmocka_unit_test(values_near_overflow),
        cmocka_unit_test(a_level_costs_the_fft_nothing),
        cmocka_unit_test(equal_terms_keep_to_the_worst_case_bound),
        cmocka_unit_test(an_outlier_leaves_other_results_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
