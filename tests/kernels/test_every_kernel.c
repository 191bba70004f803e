/* The smallest checked runs that reach each kernel. */
#include "fracdiff/series.h"
#include "simulate/models.h"
#include "simulate/paths.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>

static hst_device *device;

static void simulating_kernels_run(void **state)
{
    (void)state;
    const test_case cases[] = {{"fbm", 0.3, 7, HST_F32},
                               {"fbm", 0.3, 256, HST_F64},
                               {"fgn", 0.8, 2000, HST_F32},
                               {"fbm", 0.1, 2048, HST_F64},
                               {"fbm", 0.3, 8193, HST_F32}};
    for (int i = 0; i < COUNT(cases); i++) {
        hst_simulation *plan = test_plan(device, cases[i]);
        double *values = test_run(device, plan, cases[i].dtype, 1, 1, 2);
        double *expected = test_reference_paths(cases[i], 1, 1, 2);
        test_check_paths(cases[i], values, expected, 2);
        hst_simulation_free(plan);
        free(values);
        free(expected);
    }
}

static void stepping_kernels_run(void **state)
{
    (void)state;
    const hst_parameter hurst = {"hurst", .text = "0.2..0.4"};
    const hst_simulation_options member = {sizeof member, "fgn", &hurst, .parameter_count = 1};
    const hst_simulation_options cases[] = {
        {.mix = (const hst_simulation_options *[]){&member, &member},
         .mix_count = 2,
         .steps = 37,
         .standardize = 1},
        {.model = "fou",
         .parameters = &hurst,
         .parameter_count = 1,
         .steps = 37,
         .noise = true,
         .antithetic = true},
        {.model = "heston",
         .steps = 40,
         .dtype = HST_F32,
         .times = (double[]){0.5, 1},
         .time_count = 2},
        {.model = "fbm",
         .parameters = &hurst,
         .parameter_count = 1,
         .steps = 8193,
         .dtype = HST_F32},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        int64_t paths = cases[i].steps > 100 ? 1 : 67;
        test_block found = test_run_model(device, cases[i], 1, paths);
        test_block expected = test_run_model(test_device_open(0, NULL), cases[i], 1, paths);
        assert_near(test_share_near(found, expected, 0, 2e-4), 1, 0.02);
        free(found.values);
        free(expected.values);
    }
}

static void differencing_kernels_run(void **state)
{
    (void)state;
    const struct {
        hst_diff_options options;
        int64_t length;
    } cases[] = {
        {{.d = 0.4, .window = 10, .dtype = HST_F32}, 2000},
        {{.d = 0.4, .window = 300, .warmup = HST_WARMUP_PARTIAL, .length = 1500}, 3000},
        {{.d = 0.4, .window = 16400, .dtype = HST_F32, .length = 17000}, 17000},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        double *x = test_walk(cases[i].options.dtype, cases[i].length, 100);
        x[cases[i].length - 100] = NAN;
        x[cases[i].length - 200] = 0x1p40;
        test_check_diff(device, cases[i].options, x, 1, cases[i].length);
        free(x);
    }
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(simulating_kernels_run),
                                       cmocka_unit_test(stepping_kernels_run),
                                       cmocka_unit_test(differencing_kernels_run)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
