/* Seeded paths: equal to the reference on every device, level and precision, and the same bit for
 * bit however a run is split. */
#include "paths.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static hst_device *device;

static const char *const models[] = {"fgn", "fbm"};
static const uint64_t SEED = UINT64_C(0xFEDCBA9876543210);
/* Odd, and a few paths short of where the transform's index needs its upper word. */
static const uint64_t FIRST_PATH = (UINT64_C(1) << 33) - 3;

static void check_against_reference(test_case spec, int64_t paths)
{
    double *expected = test_reference_paths(spec, SEED, FIRST_PATH, paths);
    for (int level = 0; test_use_level(device, level); level++) {
        for (spec.dtype = HST_F64; spec.dtype <= HST_F32; spec.dtype++) {
            hst_simulation *plan = test_plan(device, spec);
            double *values = test_run(device, plan, spec.dtype, SEED, FIRST_PATH, paths);
            test_check_paths(spec, values, expected, paths);
            hst_simulation_free(plan);
            free(values);
        }
    }
    free(expected);
}

static void short_paths_match_the_reference(void **state)
{
    (void)state;
    const int64_t lengths[] = {1, 2, 7, 15, 16, 252, 255, 256};
    const double hursts[] = {0.001, 0.1, 0.5, 0.7, 0.999};
    for (int m = 0; m < COUNT(models); m++)
        for (int n = 0; n < COUNT(lengths); n++)
            for (int h = 0; h < COUNT(hursts); h++)
                check_against_reference((test_case){models[m], hursts[h], lengths[n], HST_F64},
                                        270);
}

/* Each size of embedding has a kernel of its own, and is tried full and just over half full. */
static void every_size_matches_the_reference(void **state)
{
    (void)state;
    int step = test_compiles_slowly(device) ? 4 : 1;
    for (int bits = 5 + step / 2; bits <= 18; bits += step) {
        int64_t full = INT64_C(1) << bits;
        check_against_reference((test_case){models[bits % 2], 0.3, full / 2 + 1, HST_F64}, 6);
        check_against_reference((test_case){"fbm", 0.1, full, HST_F64}, 6);
        if (step == 1)
            check_against_reference((test_case){"fgn", 0.8, full, HST_F64}, 6);
    }
}

static void check_splits(test_case spec, int64_t paths)
{
    hst_simulation *plan = test_plan(device, spec);
    int64_t length = test_length(plan);
    assert_ok(hst_cpu_set_threads(1, &test_error));
    double *complete = test_run(device, plan, spec.dtype, 7, 0, paths);
    for (int64_t first = 0, count = 1; first + count <= paths; first += count, count += count + 1) {
        assert_ok(hst_cpu_set_threads((int)(count % 5 + 1), &test_error));
        double *part = test_run(device, plan, spec.dtype, 7, (uint64_t)first, count);
        assert_memory_equal(part, complete + first * length,
                            (size_t)(count * length) * sizeof *part);
        free(part);
    }
    assert_ok(hst_cpu_set_threads(0, &test_error));
    free(complete);
    hst_simulation_free(plan);
}

static void any_split_gives_the_same_bits(void **state)
{
    (void)state;
    for (hst_dtype dtype = HST_F64; dtype <= HST_F32; dtype++) {
        check_splits((test_case){"fgn", 0.3, 7, dtype}, 9000);
        check_splits((test_case){"fbm", 0.7, 2000, dtype}, 250);
        check_splits((test_case){"fbm", 0.2, 30011, dtype}, 26);
        check_splits((test_case){"fbm", 0.6, 150001, dtype}, 11);
    }
}

/* More than a GPU works on at once, so the last paths come from a later batch. */
static void a_large_run_ends_with_the_same_paths(void **state)
{
    (void)state;
    if (test_compiles_slowly(device))
        skip();
    const int64_t paths = 521;
    test_case spec = {"fbm", 0.3, 65537, HST_F32};
    hst_simulation *plan = test_plan(device, spec);
    int64_t length = test_length(plan);
    double *all = test_run(device, plan, spec.dtype, 7, 1, paths);
    double *last = test_run(device, plan, spec.dtype, 7, paths - 2, 3);
    assert_memory_equal(last, all + (paths - 3) * length, (size_t)(3 * length) * sizeof *last);
    free(all);
    free(last);
    hst_simulation_free(plan);
}

/* The known answers of docs/randomness.md. Users' seeds depend on them. */
static void stored_seeds_give_their_paths(void **state)
{
    (void)state;
    static const struct {
        test_case spec;
        uint64_t seed;
        uint64_t path;
        double last;
    } known[] = {
        {{"fgn", 0.1, 1, HST_F64}, 0, 0, 2.127835106453284},
        {{"fgn", 0.7, 252, HST_F64}, 1, 1, -0.0023292510137544065},
        {{"fbm", 0.1, 2048, HST_F64}, 1, 99999, 0.2976662472076316},
        {{"fbm", 0.9, 20000, HST_F64}, UINT64_MAX, UINT64_MAX, 0.04353332788491906},
    };
    for (int i = 0; i < COUNT(known); i++) {
        hst_simulation *plan = test_plan(device, known[i].spec);
        double *path = test_run(device, plan, HST_F64, known[i].seed, known[i].path, 1);
        assert_near(path[test_length(plan) - 1], known[i].last, 1e-13);
        free(path);
        hst_simulation_free(plan);
    }
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_paths_match_the_reference),
        cmocka_unit_test(every_size_matches_the_reference),
        cmocka_unit_test(any_split_gives_the_same_bits),
        cmocka_unit_test(a_large_run_ends_with_the_same_paths),
        cmocka_unit_test(stored_seeds_give_their_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
