/* A path that is scanned along time is the one that its steps give one after another, and has the
 * same bits in any batch, whichever times are kept. */
#include "base/size.h"
#include "simulate/models.h"
#include "simulate/plan.h"
#include "simulate/stepped/stepped.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* Neither is a whole number of runs. Only the second has segments, and is scanned by the CPU.
     */
    SHORT_STEPS = 3 * 7 * 31,
    LONG_STEPS = 3 * 7 * 211,
    PATHS = 5,
    FIRST_PATH = 3,
};

typedef struct regime {
    const char *model;
    hst_parameter parameters[2];
} regime;

/* Slopes of either sign, near 0, near 1 and different on each path, and other lengths of list. */
static const regime REGIMES[] = {
    {"ou", {{"kappa", .text = "0..20000"}, {"theta", .value = 3}}},
    {"fou", {{"kappa", .text = "0..300"}, {"hurst", .text = "0.1..0.9"}}},
    {"ar", {{"ar", .text = "-0.99..0.99"}}},
    {"ma", {{"ma", .text = "0.5,-0.4,0.3,0.9"}}},
    {"arima", {{"d", .value = 2}}},
    {"arfima", {{"ar", .value = 0.9}, {"ma", .value = 0.4}}},
    {"garch", {{"beta", .text = "0..0.895"}}},
    {"garch", {{"burn_in", .value = 7}}},
    {"arch", {{"alpha", .value = 0.99}}},
    {"egarch", {{"beta", .text = "-0.99..0.99"}}},
    {"vasicek", {{"kappa", .text = "0..3000"}}},
    {"hull_white", {{"theta", .text = "0:0.01,2:0.1"}, {"a", .value = 2}}},
    {"hull_white", {{"forward", .text = "0:0.01,1:0.05"}, {"sigma", .value = 0.3}}},
    {"hull_white_2f", {{"sigma1", .value = 0.3}, {"a", .value = 9}}},
    {"hjm", {{"sigma", .value = 0.2}}},
    {"adg", {{"kappa", .text = "0.5,40"}, {"sigma", .value = 0.4}}},
    {"rbergomi", {{"hurst", .text = "0.02..0.98"}, {"xi0", .text = "0:0.02,0.33:0.09"}}},
};

static hst_device *device;
static hst_device *cpu;

/* The CPU's paths in f64, taken a step at a time. */
static test_block reference_paths(hst_simulation_options options)
{
    options.size = sizeof options;
    options.dtype = HST_F64;
    hst_simulation *plan = NULL;
    assert_ok(hst_simulation_create(cpu, &options, &plan, &test_error));
    ((hst_stepped *)plan->values.driver)->shape.scan.run = 0;
    test_block paths = test_run_plan(cpu, plan, HST_F64, FIRST_PATH, PATHS);
    hst_simulation_free(plan);
    return paths;
}

static void expect(const hst_simulation_options *options, const char *what, test_block found,
                   test_block expected, int64_t first, double tolerance)
{
    double share = test_share_near(found, expected, first, tolerance);
    free(found.values);
    if (share < 1)
        fail_msg("%s in %s, %d steps: only %.3f of the paths agree %s", options->model,
                 hst_dtype_name(options->dtype), (int)options->steps, share, what);
}

static void expect_kept(const hst_simulation_options *options, test_block all, const int *steps,
                        int every)
{
    test_block kept = test_run_model(device, *options, FIRST_PATH, PATHS);
    int is_noise = all.length == options->steps;
    for (int64_t row = 0; row < PATHS * all.components; row++)
        for (int64_t i = 0; i < kept.length; i++) {
            int64_t step = steps ? steps[i] : (i + is_noise) * every;
            if (kept.values[row * kept.length + i] !=
                all.values[row * all.length + step - is_noise])
                fail_msg("%s: step %d differs when few are kept", options->model, (int)step);
        }
    free(kept.values);
}

static void check_kept_times(hst_simulation_options options, test_block all)
{
    options.every = 7;
    expect_kept(&options, all, NULL, 7);
    const int steps[] = {1, 128, 129, 511, (int)options.steps - 40};
    double times[HST_COUNT(steps)];
    for (size_t i = 0; i < HST_COUNT(steps); i++)
        times[i] = steps[i] / (double)options.steps;
    options.every = 0;
    options.times = times;
    options.time_count = HST_COUNT(times);
    expect_kept(&options, all, steps, 0);
}

/* Enough paths that a GPU does not split them into segments. Few of their values are kept. */
static void check_large_batch(hst_simulation_options options)
{
    options.every = options.steps / 3;
    int64_t paths = 40 * (int64_t)hst_device_limits_of(device)->multiprocessors + PATHS;
    test_block large = test_run_model(device, options, FIRST_PATH, paths);
    expect(&options, "in a large batch",
           test_run_model(device, options, FIRST_PATH + (uint64_t)paths - 2, 2), large, paths - 2,
           0);
    free(large.values);
}

static void check_options(hst_simulation_options options)
{
    /* So that a model which is only its embedded noise takes steps too. */
    options.antithetic = true;
    for (options.steps = SHORT_STEPS; options.steps <= LONG_STEPS;
         options.steps += LONG_STEPS - SHORT_STEPS) {
        test_block reference = reference_paths(options);
        for (options.dtype = HST_F64; options.dtype <= HST_F32; options.dtype++) {
            for (int level = 0; level <= 2; level++)
                if (test_use_level(device, level))
                    expect(&options, "with single steps",
                           test_run_model(device, options, FIRST_PATH, PATHS), reference, 0,
                           options.dtype == HST_F32 ? 2e-4 : 1e-10);
            test_block all = test_run_model(device, options, FIRST_PATH, PATHS);
            expect(&options, "alone", test_run_model(device, options, FIRST_PATH + 4, 1), all, 4,
                   0);
            check_kept_times(options, all);
            check_large_batch(options);
            free(all.values);
        }
        free(reference.values);
    }
}

static void check_model(const hst_model_info *model, hst_simulation_options options)
{
    if (!((const hst_model *)model)->needs.affine.is_affine)
        return;
    /* A choice may leave the driving noise unmade. */
    bool is_default = options.parameter_count == 0;
    options.noise = is_default && model->noise_count > 0;
    check_options(options);
    for (size_t i = 0; is_default && i < HST_COUNT(REGIMES); i++) {
        if (strcmp(REGIMES[i].model, model->name) != 0)
            continue;
        options.parameters = REGIMES[i].parameters;
        options.parameter_count = 1 + (REGIMES[i].parameters[1].name != NULL);
        check_options(options);
    }
}

static void scanned_paths_are_those_of_single_steps(void **state)
{
    (void)state;
    test_each_model(check_model);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    cpu = test_device_open(0, NULL);
    const struct CMUnitTest tests[] = {cmocka_unit_test(scanned_paths_are_those_of_single_steps)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
