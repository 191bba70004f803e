/* Every method against a long-double direct sum, at lengths around its tiles and pieces. */
#include "series.h"
#include "support/device.h"

#include <stdlib.h>

static hst_device *device;

static void check(hst_diff_options options, int64_t rows, int64_t length)
{
    for (int level = 0; test_use_level(device, level); level++) {
        for (options.dtype = HST_F64; options.dtype <= HST_F32; options.dtype++) {
            double *x = test_walk(options.dtype, rows * length, 0);
            test_check_diff(device, options, x, rows, length);
            free(x);
        }
    }
}

static void short_windows_match_by_both_methods(void **state)
{
    (void)state;
    const int64_t windows[] = {1, 2, 3, 9, 10, 17, 44, 288, 289};
    const int64_t lengths[] = {1, 2, 31, 32, 33, 127, 129, 1151, 1152, 1153, 2048, 8209};
    for (hst_diff_method method = HST_DIFF_DIRECT; method <= HST_DIFF_FFT; method++) {
        for (int w = 0; w < COUNT(windows); w++) {
            for (int n = 0; n < COUNT(lengths); n++) {
                bool partial = lengths[n] < windows[w] || (n + w) % 2;
                hst_diff_options options = {.d = 0.4,
                                            .window = windows[w],
                                            .method = method,
                                            .warmup =
                                                partial ? HST_WARMUP_PARTIAL : HST_WARMUP_NAN};
                check(options, 3, lengths[n]);
            }
        }
    }
}

static void long_windows_match(void **state)
{
    (void)state;
    const int64_t windows[] = {318,  927,  9000, 1025,  3073,  4000,
                               4097, 8193, 8194, 16385, 16386, 70001};
    for (int w = 0; w < (test_compiles_slowly(device) ? 3 : COUNT(windows)); w++) {
        hst_diff_options options = {.d = 0.5, .window = windows[w]};
        check(options, 2, windows[w]);
        options.warmup = HST_WARMUP_PARTIAL;
        check(options, 2, 5 * windows[w] + 30011);
    }
    check((hst_diff_options){.d = 0.5, .window = 927, .method = HST_DIFF_DIRECT}, 1, 5000);
}

static void expanding_windows_match(void **state)
{
    (void)state;
    const int64_t lengths[] = {1,    65,   257,   258,     30011,   1024,
                               1025, 4096, 16384, 1 << 20, 1 << 22, 5000001};
    for (int n = 0; n < (test_compiles_slowly(device) ? 5 : COUNT(lengths)); n++)
        check((hst_diff_options){.d = 0.3, .expanding = true},
              n % 2 || lengths[n] > 1 << 20 ? 1 : 3, lengths[n]);
    check((hst_diff_options){.d = 0.3, .expanding = true, .method = HST_DIFF_DIRECT}, 2, 2000);
    check((hst_diff_options){.d = 0.3, .expanding = true, .length = 30011}, 2, 700);
}

static void any_real_order_matches(void **state)
{
    (void)state;
    const double orders[] = {-1.5, -0.4, 0, 1e-12, 0.999999, 1, 1.5, 2, 7.3};
    for (int i = 0; i < COUNT(orders); i++) {
        check((hst_diff_options){.d = orders[i], .window = 12}, 1, 5000);
        check((hst_diff_options){.d = orders[i], .window = 318}, 1, 5000);
        check((hst_diff_options){.d = orders[i], .expanding = true}, 1, 30011);
    }
}

/* Every value is as far from the level as can be, and a negative order magnifies that most. */
static void an_alternating_series_keeps_the_bound(void **state)
{
    (void)state;
    enum { LENGTH = 40000 };
    double *x = test_doubles(LENGTH);
    for (int i = 0; i < LENGTH; i++)
        x[i] = i % 2 ? 1 : -1;
    const double orders[] = {-0.9, -0.5, 0.4};
    for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++) {
        for (int i = 0; i < COUNT(orders); i++) {
            hst_diff_options options = {
                .d = orders[i], .window = 9000, .warmup = HST_WARMUP_PARTIAL, .dtype = dtype};
            test_check_diff(device, options, x, 1, LENGTH);
        }
    }
    free(x);
}

static void many_short_series_match(void **state)
{
    (void)state;
    check((hst_diff_options){.d = 0.4, .window = 10, .length = 50}, 3001, 50);
    check((hst_diff_options){.d = 0.4, .window = 100, .length = 252}, 301, 252);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_windows_match_by_both_methods),
        cmocka_unit_test(long_windows_match),
        cmocka_unit_test(expanding_windows_match),
        cmocka_unit_test(any_real_order_matches),
        cmocka_unit_test(an_alternating_series_keeps_the_bound),
        cmocka_unit_test(many_short_series_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
