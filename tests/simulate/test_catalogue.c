/* What every model must do: give the same path in any batch, on any threads and on any device, with
 * its parameters given in any form, whichever times are kept. */
#include "simulate/models.h"
#include "simulate/regimes.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* More than one block of a GPU and one item of the CPU, and whole vectors of neither. */
enum { PATHS = 131 };

/* A model that branches on a draw may take the other branch on a few paths. */
static const double MAX_PATHS = 0.95;

static hst_device *device;
static hst_device *cpu;

static double tolerance_of(hst_dtype dtype)
{
    return dtype == HST_F32 ? 2e-4 : 1e-10;
}

static void expect(const hst_simulation_options *options, const char *what, test_block found,
                   test_block expected, int64_t first, double tolerance)
{
    double share = test_share_near(found, expected, first, tolerance);
    free(found.values);
    if (share < (tolerance > 0 ? MAX_PATHS : 1))
        fail_msg("%s %s in %s: only %.3f of the paths agree %s", options->model,
                 options->parameter_count && options->parameters->text ? options->parameters->text
                                                                       : "",
                 hst_dtype_name(options->dtype), share, what);
}

static void check_independence(const hst_model_info *model, hst_simulation_options options)
{
    (void)model;
    const uint64_t first = UINT64_C(1) << 32;
    test_block reference = test_run_model(cpu, options, first - 64, PATHS);
    for (options.dtype = HST_F64; options.dtype <= HST_F32; options.dtype++) {
        double tolerance = tolerance_of(options.dtype);
        for (int level = 0; level <= 2; level++)
            if (test_use_level(device, level))
                expect(&options, "with the CPU's in f64",
                       test_run_model(device, options, first - 64, PATHS), reference, 0, tolerance);
        test_block complete = test_run_model(device, options, first - 64, PATHS);
        expect(&options, "in a smaller batch", test_run_model(device, options, first - 1, 66),
               complete, 63, 0);
        expect(&options, "alone", test_run_model(device, options, first + 5, 1), complete, 69, 0);
        free(complete.values);
    }
    free(reference.values);
}

static void paths_depend_on_no_batch_level_or_device(void **state)
{
    (void)state;
    test_each_model(check_independence);
}

/* A vector takes every branch that any of its paths needs, but a path alone takes only its own. */
static void check_lanes(hst_simulation_options options)
{
    enum { NEIGHBOURS = 32 };
    for (options.dtype = HST_F64; options.dtype <= HST_F32; options.dtype++) {
        test_block together = test_run_model(cpu, options, 0, NEIGHBOURS);
        for (int64_t path = 0; path < NEIGHBOURS; path++)
            expect(&options, "without their neighbours",
                   test_run_model(cpu, options, (uint64_t)path, 1), together, path, 0);
        free(together.values);
    }
}

static void check_regime(const hst_model_info *model, hst_simulation_options options,
                         const test_regime *regime)
{
    hst_parameter given[MAX_SETTINGS];
    size_t count = 0;
    for (; count < MAX_SETTINGS && regime->settings[count][0]; count++)
        given[count] =
            (hst_parameter){regime->settings[count][0], .text = regime->settings[count][1]};
    options.parameters = given;
    options.parameter_count = count;
    check_independence(model, options);
    if (device == cpu)
        check_lanes(options);
}

static void check_regimes(const hst_model_info *model, hst_simulation_options options)
{
    for (size_t i = 0; i < sizeof REGIMES / sizeof *REGIMES; i++) {
        const hst_model_info *named = NULL;
        assert_ok(hst_model_find(REGIMES[i].model, &named, &test_error));
        if (named == model && options.parameter_count == 0)
            check_regime(model, options, &REGIMES[i]);
    }
}

static void other_branches_depend_on_no_neighbour_or_device(void **state)
{
    (void)state;
    test_each_model(check_regimes);
}

static void check_threads(const hst_model_info *model, hst_simulation_options options)
{
    (void)model;
    options.dtype = HST_F32;
    assert_ok(hst_cpu_set_threads(1, &test_error));
    test_block alone = test_run_model(cpu, options, 0, 3000);
    assert_ok(hst_cpu_set_threads(3, &test_error));
    expect(&options, "on three threads", test_run_model(cpu, options, 0, 3000), alone, 0, 0);
    free(alone.values);
}

static void paths_depend_on_no_threads(void **state)
{
    (void)state;
    if (device == cpu)
        test_each_model(check_threads);
}

/* The default, and a value beside it that is valid for every model. */
static void two_values(const hst_parameter_info *info, double values[2])
{
    const char *text = info->default_text;
    if (text && strchr(text, ':'))
        text = strchr(text, ':') + 1;
    values[0] = text ? strtod(text, NULL) : info->default_value;
    values[1] = values[0] != 0 ? values[0] * 0.97 : 0.01;
    if (values[1] <= info->lower)
        values[1] = values[0] * 1.03;
}

static void check_one_array(hst_simulation_options options, const hst_parameter_info *info)
{
    enum { HALF = 20 };
    double values[2];
    two_values(info, values);
    hst_array array = hst_array_matrix(values, NULL, HST_F64, 2, 1);
    hst_parameter given[2] = {{info->name, .array = &array}};
    if (options.parameter_count++ > 0)
        given[1] = options.parameters[0];
    options.parameters = given;
    options.paths_per_draw = HALF;
    test_block both = test_run_model(device, options, 0, 2 * (int64_t)HALF);
    for (int64_t half = 0; half < 2; half++) {
        given[0] = (hst_parameter){info->name, .value = values[half]};
        expect(&options, info->name, test_run_model(device, options, (uint64_t)half * HALF, HALF),
               both, half * HALF, tolerance_of(options.dtype));
    }
    free(both.values);
}

static void check_arrays(const hst_model_info *model, hst_simulation_options options)
{
    if (options.parameter_count > 0)
        return;
    for (size_t i = 0; i < model->parameter_count; i++)
        if (model->parameters[i]->per_path)
            check_one_array(options, model->parameters[i]);
}

static void an_array_gives_each_path_its_own_value(void **state)
{
    (void)state;
    test_each_model(check_arrays);
}

/* Keeps every `every`th of `whole`'s values, as the library should. */
static test_block thinned(test_block complete, int64_t every, bool is_noise)
{
    test_block kept = {complete.paths, complete.components,
                       (complete.length - !is_noise) / every + !is_noise,
                       test_doubles(complete.paths * complete.components * complete.length)};
    for (int64_t row = 0; row < complete.paths * complete.components; row++)
        for (int64_t i = 0; i < kept.length; i++)
            kept.values[row * kept.length + i] =
                complete.values[row * complete.length + (i + is_noise) * every - is_noise];
    return kept;
}

static void check_kept_times(const hst_model_info *model, hst_simulation_options options)
{
    test_block complete = test_run_model(device, options, 0, 9);
    test_block expected = thinned(complete, 20, model->is_noise);
    options.every = 20;
    expect(&options, "at every 20th step", test_run_model(device, options, 0, 9), expected, 0, 0);
    const double times[] = {0, 0.5, 1};
    options.every = 0;
    options.times = times + model->is_noise;
    options.time_count = (size_t)expected.length;
    expect(&options, "at given times", test_run_model(device, options, 0, 9), expected, 0, 0);
    free(complete.values);
    free(expected.values);
}

static void keeping_some_times_changes_no_value(void **state)
{
    (void)state;
    test_each_model(check_kept_times);
}

static void check_pairs(const hst_model_info *model, hst_simulation_options options)
{
    enum { PAIRS = 40 };
    test_block plain = test_run_model(device, options, 0, PAIRS);
    options.antithetic = true;
    test_block pairs = test_run_model(device, options, 0, 2 * (int64_t)PAIRS);
    expect(&options, "from a pair's second path", test_run_model(device, options, 3, 4), pairs, 3,
           0);
    size_t path_values = (size_t)(plain.components * plain.length);
    int unlike = 0;
    for (size_t pair = 0; pair < PAIRS; pair++) {
        const double *own = pairs.values + 2 * pair * path_values;
        unlike += memcmp(own, own + path_values, path_values * sizeof *own) != 0;
        memmove(pairs.values + pair * path_values, own, path_values * sizeof *own);
    }
    if (unlike < PAIRS / 2)
        fail_msg("%s: the paths of most antithetic pairs are the same", model->name);
    pairs.paths = PAIRS;
    expect(&options, "as a pair's first", pairs, plain, 0, tolerance_of(options.dtype));
    free(plain.values);
}

static void a_pair_begins_with_the_plain_path(void **state)
{
    (void)state;
    test_each_model(check_pairs);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    cpu = test_device_open(0, NULL);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(paths_depend_on_no_batch_level_or_device),
        cmocka_unit_test(other_branches_depend_on_no_neighbour_or_device),
        cmocka_unit_test(paths_depend_on_no_threads),
        cmocka_unit_test(an_array_gives_each_path_its_own_value),
        cmocka_unit_test(keeping_some_times_changes_no_value),
        cmocka_unit_test(a_pair_begins_with_the_plain_path),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
