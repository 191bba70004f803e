/* An OpenCL device that lacks f64. */
#include "fracdiff/series.h"
#include "simulate/paths.h"
#include "support/device.h"

#include <stdlib.h>

static hst_device *device;

static void it_runs_f32(void **state)
{
    (void)state;
    test_case spec = {"fbm", 0.3, 7, HST_F32};
    hst_simulation *plan = test_plan(device, spec);
    double *values = test_run(device, plan, HST_F32, 1, 0, 2);
    double *expected = test_reference_paths(spec, 1, 0, 2);
    test_check_paths(spec, values, expected, 2);
    test_check_diff(device, (hst_diff_options){.d = 0.4, .window = 3, .dtype = HST_F32}, values, 2,
                    8);
    hst_simulation_free(plan);
    free(values);
    free(expected);
}

static void the_host_does_its_measures(void **state)
{
    (void)state;
    const double values[] = {1, 3, 2, 5, 4, 4, 7, 5};
    const hst_unitroot_options options = {sizeof options, .test = HST_UNITROOT_KPSS};
    hst_array rows[] = {test_rows_create(device, HST_F32, 1, COUNT(values), values),
                        hst_array_matrix((void *)values, NULL, HST_F64, 1, COUNT(values))};
    hst_unitroot_result results[2];
    for (int i = 0; i < 2; i++)
        assert_ok(hst_unitroot_run(&options, &rows[i], &results[i], &test_error));
    assert_near(results[0].statistic, results[1].statistic, 0);
    hst_buffer_free(rows[0].buffer);
}

static void it_refuses_f64(void **state)
{
    (void)state;
    hst_simulation_options paths = {sizeof paths, "fgn", .steps = 8};
    hst_simulation *simulation = NULL;
    assert_fails(hst_simulation_create(device, &paths, &simulation, &test_error), HST_UNSUPPORTED,
                 "has no f64; use f32");
    hst_diff_options series = {sizeof series, .d = 0.4};
    hst_diff *diff = NULL;
    assert_fails(hst_diff_create(device, &series, &diff, &test_error), HST_UNSUPPORTED,
                 "has no f64; use f32");
}

int main(void)
{
    setenv("HURSTLE_OPENCL_NO_F64", "1", 1);
    device = test_device_open(2, (char *[]){"", "opencl"});
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_runs_f32),
                                       cmocka_unit_test(the_host_does_its_measures),
                                       cmocka_unit_test(it_refuses_f64)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
