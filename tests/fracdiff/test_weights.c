/* Which weights a set of options keeps. */
#include "fracdiff/weights.h"
#include "series.h"

#include <math.h>
#include <stdlib.h>

static hst_status count(hst_diff_options options, int64_t *window)
{
    options.size = sizeof options;
    return hst_diff_window(&options, window, &test_error);
}

static int64_t window_of(hst_diff_options options)
{
    int64_t window = 0;
    assert_ok(count(options, &window));
    return window;
}

static void a_threshold_gives_its_window(void **state)
{
    (void)state;
    assert_int_equal(window_of((hst_diff_options){.d = 0.5, .threshold = 1e-2}), 10);
    assert_int_equal(window_of((hst_diff_options){.d = 0.5, .threshold = 1e-3}), 44);
    assert_int_equal(window_of((hst_diff_options){.d = 0.5, .threshold = 5e-5}), 318);
    assert_int_equal(window_of((hst_diff_options){.d = 0.5, .threshold = 1e-5}), 927);
    assert_int_equal(window_of((hst_diff_options){.d = 0.5, .threshold = 0.125}), 3);
    assert_int_equal(window_of((hst_diff_options){.d = 0.5}), 200);
    assert_int_equal(window_of((hst_diff_options){.d = 0}), 1);
    assert_int_equal(window_of((hst_diff_options){.d = 2}), 3);
    assert_int_equal(window_of((hst_diff_options){.d = 2.5, .whole_first = true}), 202);
}

/* w[k] = Gamma(k - d) / (Gamma(-d) Gamma(k + 1)), which shares nothing with the recurrence. */
static void weights_match_the_gamma_form(void **state)
{
    (void)state;
    const double orders[] = {-1.3, -0.5, 1e-9, 0.4, 1.7};
    for (int i = 0; i < COUNT(orders); i++) {
        double *weights = NULL;
        hst_diff_options options = {.d = orders[i]};
        assert_ok(hst_weights_create(&options, 1500, &weights, &test_error));
        for (int k = 0; k < 1500; k++) {
            long double d = orders[i];
            long double expected = tgammal(k - d) / tgammal(k + 1) / tgammal(-d);
            assert_near((double)(weights[k] / expected), 1, 2e-15);
        }
        free(weights);
    }
}

static void whole_differences_multiply_the_cut_remainder(void **state)
{
    (void)state;
    for (int64_t kept = 1; kept <= 6; kept++) {
        double *expected = test_weights(0.25, kept + 3);
        expected[kept] = expected[kept + 1] = expected[kept + 2] = 0;
        for (int64_t whole = 1; whole <= 3; whole++) {
            for (int64_t k = kept + 2; k > 0; k--)
                expected[k] -= expected[k - 1];
            hst_diff_options options = {
                .d = (double)whole + 0.25, .window = kept, .whole_first = true};
            double *weights = NULL;
            assert_int_equal(window_of(options), kept + whole);
            assert_ok(hst_weights_create(&options, kept + whole, &weights, &test_error));
            for (int64_t k = 0; k < kept + whole; k++)
                assert_near(weights[k], expected[k], 1e-15);
            free(weights);
        }
        free(expected);
    }
}

static void refuse(hst_diff_options options, const char *words)
{
    int64_t window = 0;
    assert_fails(count(options, &window), HST_INVALID, words);
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    refuse((hst_diff_options){.d = -0.5}, "more than 1048576 weights");
    refuse((hst_diff_options){.d = -2}, "more than 1048576 weights");
    refuse((hst_diff_options){.d = 1e6}, "too large");
    refuse((hst_diff_options){.d = 1e300, .whole_first = true}, "too large");
    refuse((hst_diff_options){.d = NAN}, "d is nan");
    refuse((hst_diff_options){.d = INFINITY, .window = 3}, "d is inf");
    refuse((hst_diff_options){.threshold = NAN}, "threshold is nan");
    refuse((hst_diff_options){.threshold = -1}, "threshold is -1");
    refuse((hst_diff_options){.threshold = 2}, "threshold is 2");
    refuse((hst_diff_options){.window = -1}, "window is -1");
    refuse((hst_diff_options){.window = INT64_MAX}, "268435456");
    refuse((hst_diff_options){.window = 5, .threshold = 0.1}, "only one");
    refuse((hst_diff_options){.window = 5, .expanding = true}, "only one");
    refuse((hst_diff_options){.expanding = true}, "length");
    refuse((hst_diff_options){.expanding = true, .length = 9, .warmup = HST_WARMUP_NAN}, "warm-up");
    refuse((hst_diff_options){.d = -0.3, .window = 5, .whole_first = true}, "0 or more");
    refuse((hst_diff_options){.method = (hst_diff_method)3}, "method 3");
    refuse((hst_diff_options){.dtype = HST_U8}, "f32 or f64");
}

/* The count comes from a formula where that is sure of it. */
static void a_threshold_keeps_exactly_the_weights_that_reach_it(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 2000; i++) {
        hst_diff_options options = {sizeof options, .d = 0.5 + 0.499 * test_uniform(&seed),
                                    .threshold = pow(10, 2 * test_uniform(&seed) - 3)};
        int64_t expected = 0;
        for (long double weight = 1; fabsl(weight) >= options.threshold; expected++)
            weight *= (expected - (long double)options.d) / (expected + 1);
        int64_t window = 0;
        assert_ok(hst_diff_window(&options, &window, &test_error));
        assert_int_equal(window, expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_threshold_keeps_exactly_the_weights_that_reach_it),
        cmocka_unit_test(a_threshold_gives_its_window),
        cmocka_unit_test(weights_match_the_gamma_form),
        cmocka_unit_test(whole_differences_multiply_the_cut_remainder),
        cmocka_unit_test(bad_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
