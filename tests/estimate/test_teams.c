/* Small runs of the measures' kernels by teams of several threads, for Oclgrind to look for races.
 * OpenCL on a CPU otherwise has teams of one. */
#include "estimate/agreement.h"
#include "estimate/gpu/launch.h"
#include "support/device.h"

#include <stdlib.h>

enum { LENGTH = 72 };

static hst_device *device;

/* On some neighbouring kinds of series. */
static void assert_agree(test_measure measure, int64_t first, int64_t count)
{
    double *values = test_kinds_of_series(LENGTH, 1);
    assert_measures_agree(device, measure, HST_F64, values + first * LENGTH, count, LENGTH);
    free(values);
}

static void unit_root_tests_have_no_race(void **state)
{
    (void)state;
    const hst_unitroot_options adf = {sizeof adf, .regression = HST_REGRESSION_TREND,
                                      .skip_missing = true, .lags = 3};
    const hst_unitroot_options kpss = {sizeof kpss, HST_UNITROOT_KPSS, HST_REGRESSION_TREND,
                                       .log = true};
    assert_agree((test_measure){.test = &adf}, 19, TEST_KINDS - 19);
    assert_agree((test_measure){.test = &kpss}, 1, 2);
}

static void estimates_have_no_race(void **state)
{
    (void)state;
    const hst_estimate_options automatic = {sizeof automatic, HST_ESTIMATOR_AUTO,
                                            .skip_missing = true};
    assert_agree((test_measure){.estimate = &automatic}, 2, 2);
}

static void searches_have_no_race(void **state)
{
    (void)state;
    const hst_order_options order = {sizeof order, HST_CRITERION_ADF_MEMORY, .window = 5};
    assert_agree((test_measure){.order = &order}, 11, 1);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    hst_team_threads_on_cpu = 8;
    const struct CMUnitTest tests[] = {cmocka_unit_test(unit_root_tests_have_no_race),
                                       cmocka_unit_test(estimates_have_no_race),
                                       cmocka_unit_test(searches_have_no_race)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
