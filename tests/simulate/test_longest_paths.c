/* Paths of a million steps and more, where f32 would lose a plain running sum. */
#include "paths.h"
#include "support/device.h"

#include <stdlib.h>

static hst_device *device;

static void check(test_case spec, hst_dtype last_dtype)
{
    double *expected = test_reference_paths(spec, 3, 1, 1);
    for (; spec.dtype <= last_dtype; spec.dtype++) {
        hst_simulation *plan = test_plan(device, spec);
        double *values = test_run(device, plan, spec.dtype, 3, 1, 1);
        test_check_paths(spec, values, expected, 1);
        hst_simulation_free(plan);
        free(values);
    }
    free(expected);
}

static void long_paths_match_the_reference(void **state)
{
    (void)state;
    check((test_case){"fbm", 0.05, (1 << 21) + 1, HST_F64}, HST_F32);
    if (test_compiles_slowly(device))
        return;
    check((test_case){"fgn", 0.99, 1 << 20, HST_F64}, HST_F32);
    check((test_case){"fbm", 0.9, 1 << 21, HST_F64}, HST_F32);
}

static void the_longest_path_matches_the_reference(void **state)
{
    (void)state;
    if (test_compiles_slowly(device))
        skip();
    check((test_case){"fbm", 0.1, HST_MAX_STEPS, HST_F64}, HST_F32);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {cmocka_unit_test(long_paths_match_the_reference),
                                       cmocka_unit_test(the_longest_path_matches_the_reference)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
