/* The measures give the CPU's results on every device, whatever other series are in the call. */
#include "estimate/agreement.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static hst_device *device;

static const hst_unitroot_options tests[] = {
    {sizeof *tests, .test = HST_UNITROOT_ADF},
    {sizeof *tests, .regression = HST_REGRESSION_TREND, .lag_rule = HST_LAGS_TSTAT,
     .skip_missing = true},
    {sizeof *tests, .lag_rule = HST_LAGS_BIC, .skip_missing = true, .log = true},
    {sizeof *tests, .regression = HST_REGRESSION_NONE, .lag_rule = HST_LAGS_FIXED, .lags = 11},
    {sizeof *tests, .test = HST_UNITROOT_KPSS, .skip_missing = true},
    {sizeof *tests, .test = HST_UNITROOT_KPSS, .regression = HST_REGRESSION_TREND, .lags = 7},
};

static const hst_estimate_options estimates[] = {
    {sizeof *estimates, HST_ESTIMATOR_AUTO, .skip_missing = true},
    {sizeof *estimates, .method = HST_ESTIMATOR_WHITTLE},
    {sizeof *estimates, HST_ESTIMATOR_WHITTLE, .increments = true, .skip_missing = true,
     .log = true},
    {sizeof *estimates, HST_ESTIMATOR_AUTO, .no_increments = true},
    {sizeof *estimates, HST_ESTIMATOR_LW, .skip_missing = true},
    {sizeof *estimates, HST_ESTIMATOR_LW, .increments = true, .bandwidth = 15},
    {sizeof *estimates, .method = HST_ESTIMATOR_GPH},
};

static const hst_order_options orders[] = {
    {sizeof *orders, HST_CRITERION_ADF_MEMORY, .skip_missing = true},
    {sizeof *orders, HST_CRITERION_MEMORY, .window = 21},
    {sizeof *orders, HST_CRITERION_KPSS, .skip_missing = true, .log = true},
    {sizeof *orders, HST_CRITERION_ADF, .window = 2},
};

static void assert_agree_at(test_measure measure, int64_t length)
{
    double *values = test_kinds_of_series(length, (uint64_t)length);
    assert_measures_agree(device, measure, length % 5 == 1 ? HST_F32 : HST_F64, values, TEST_KINDS,
                          length);
    free(values);
}

static void unit_root_tests_agree(void **state)
{
    (void)state;
    const int64_t lengths[] = {1, 2, 5, 49, 100, 256, 257, 512, 1600};
    for (int i = 0; i < COUNT(tests); i++)
        for (int j = 0; j < COUNT(lengths); j++)
            assert_agree_at((test_measure){.test = &tests[i]}, lengths[j]);
}

/* The lengths give each last radix of the transform, and one with two passes outside its tile. */
static void estimates_agree(void **state)
{
    (void)state;
    const int64_t lengths[] = {1, 31, 32, 33, 341, 342, 1024, 2003};
    for (int i = 0; i < COUNT(estimates); i++)
        for (int j = 0; j < COUNT(lengths); j++)
            assert_agree_at((test_measure){.estimate = &estimates[i]}, lengths[j]);
    double *values = test_kinds_of_series(21851, 1);
    assert_measures_agree(device, (test_measure){.estimate = &estimates[1]}, HST_F64, values, 3,
                          21851);
    free(values);
}

static void least_orders_agree(void **state)
{
    (void)state;
    const int64_t lengths[] = {1, 65, 66, 211, 500};
    for (int i = 0; i < COUNT(orders); i++)
        for (int j = 0; j < COUNT(lengths); j++)
            assert_agree_at((test_measure){.order = &orders[i]}, lengths[j]);
    double *values = test_kinds_of_series(2503, 1);
    assert_measures_agree(device, (test_measure){.order = &orders[0]}, HST_F64, values, 6, 2503);
    free(values);
}

/* Each alone has its gaps closed, and is read backwards from every other value of a longer row. */
static void a_series_alone_gives_the_same_bits(void **state)
{
    (void)state;
    enum { LENGTH = 300 };
    const hst_estimate_options whittle = {sizeof whittle, .skip_missing = true};
    const test_measure measures[] = {{.test = &tests[1]},
                                     {.test = &tests[4]},
                                     {.estimate = &estimates[0]},
                                     {.estimate = &whittle},
                                     {.order = &orders[0]}};
    double *values = test_kinds_of_series(LENGTH, 3);
    hst_array all = test_rows_create(device, HST_F64, TEST_KINDS, LENGTH, values);
    for (int i = 0; i < COUNT(measures); i++) {
        int fields = 0;
        double *together = test_measure_fields(device, measures[i], &all, &fields);
        for (int64_t kind = 0; kind < TEST_KINDS; kind++) {
            double spaced[2 * LENGTH] = {0};
            int64_t count = 0;
            for (int64_t t = LENGTH - 1; t >= 0; t--)
                if (!isnan(values[kind * LENGTH + t]))
                    spaced[2 * count++] = values[kind * LENGTH + t];
            hst_array row = test_rows_create(device, HST_F64, 1, COUNT(spaced), spaced);
            row.offset += count > 0 ? 2 * (count - 1) * (int64_t)sizeof(double) : 0;
            row.shape[1] = count;
            row.strides[1] = -2;
            double *alone = test_measure_fields(device, measures[i], &row, &fields);
            for (int field = 0; field < fields; field++)
                if (!isnan(alone[field]) || !isnan(together[kind * fields + field]))
                    assert_near(alone[field], together[kind * fields + field], 0);
            free(alone);
            hst_buffer_free(row.buffer);
        }
        free(together);
    }
    hst_buffer_free(all.buffer);
    free(values);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest all[] = {
        cmocka_unit_test(a_series_alone_gives_the_same_bits),
        cmocka_unit_test(unit_root_tests_agree),
        cmocka_unit_test(estimates_agree),
        cmocka_unit_test(least_orders_agree),
    };
    /* The CPU is what the others are compared with. */
    if (device == test_device_open(0, NULL))
        cmocka_set_test_filter("a_series_alone*");
    return cmocka_run_group_tests(all, NULL, NULL);
}
