/* Gradients of the built-in models, against differences of their paths. On a GPU a short path takes
 * the stepper, and a long one of an affine model the scanner. */
#include "gradient/slopes.h"

#include "device/device.h"
#include "support/device.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { PATHS = 37, SHORT = 41, LONG = 1031 };

static hst_device *device;

static void check(hst_simulation_options options, const char *parameters, uint64_t first_path,
                  int64_t paths, hst_dtype dtype)
{
    const hst_model_info *model = NULL;
    assert_ok(hst_model_find(options.model, &model, &test_error));
    test_setting setting = test_setting_of(options, parameters);
    setting.first_path = first_path;
    const char *names[TEST_MAX_NUMBERS];
    int count = test_setting_complete(&setting, model, names);
    if (count > 0)
        test_gradients_match(device, &setting, names, count, paths, dtype);
}

static void check_model(const hst_model_info *model, hst_simulation_options options)
{
    (void)model;
    options.horizon = 0.93;
    options.steps = SHORT;
    check(options, "", 0, PATHS, HST_F64);
    options.steps = LONG;
    check(options, "", 0, 5, HST_F32);
}

static void every_marked_parameter_matches_its_difference(void **state)
{
    (void)state;
    test_each_model(check_model);
}

static void check_cases(const char *const cases[][2], int count, hst_dtype dtype)
{
    const char *only = getenv("HURSTLE_TEST_MODELS");
    for (int i = 0; i < count; i++)
        if (!only || strstr(only, cases[i][0]))
            check((hst_simulation_options){.model = cases[i][0], .steps = SHORT}, cases[i][1], 0,
                  PATHS, dtype);
}

static void lists_and_curves_have_a_gradient_in_each_number(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"garch", "alpha=0.1,0,0.05 beta=0.4,0.3 burn_in=9"},
        {"sarima", "ar=0.3,-0.2 ma=0.4 seasonal_ar=0.3,0.1 seasonal_ma=0.2 period=3"},
        {"arfima", "ar=0.3,-0.2 ma=0,0"},
        {"rbergomi", "xi0=0.1:0.04,0.3:0.05,0.4:0.01,0.5:0.02,0.8:0.09"},
        {"stationary", "autocovariance=2,0.5,-0.3,0,0.1"},
        {"stationary", "autocovariance=1,0.499"},
    };
    check_cases(cases, COUNT(cases), HST_F64);
}

/* Each of these is a value at which a step takes a branch, or a closed form cancels. */
static void special_values_keep_their_slopes(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"ou", "kappa=0 sigma=0"},
        {"ou", "kappa=1e-5 theta=3"},
        {"bergomi", "kappa=0"},
        {"rbergomi", "hurst=0.5"},
        {"rbergomi", "eta=0"},
        {"mbm", "hurst=0.5000002"},
        {"fbm", "hurst=0.5 sigma=0"},
        {"fgn", "hurst=0.25"},
        {"fgn", "hurst=0.99"},
        {"fgn", "hurst=0.01"},
        {"gjr_garch", "alpha=0 gamma=0 beta=0"},
        {"vasicek", "kappa=0"},
    };
    check_cases(cases, COUNT(cases), HST_F64);
    check_cases(cases, COUNT(cases), HST_F32);
}

static void check_draws(int64_t steps)
{
    hst_simulation_options options = {.model = "cfbm", .steps = steps, .noise = true};
    check(options, "hurst=0.1..0.9 rho=-0.5..0.5", 3, PATHS, HST_F64);
    options.antithetic = true;
    options.paths_per_draw = 6;
    options.every = 5;
    check(options, "hurst=0.2..0.4", 7, PATHS, HST_F64);
}

static void draws_pairs_and_noises_are_followed(void **state)
{
    (void)state;
    check_draws(40);
    check_draws(1200);
}

static void chosen_components_and_times_are_followed(void **state)
{
    (void)state;
    for (int64_t steps = 40; steps <= 1200; steps *= 30) {
        hst_simulation_options options = {.model = "rbergomi", .steps = steps};
        options.components = "v,w1";
        options.times = (double[]){0, 0.25, 0.5};
        options.time_count = 3;
        check(options, "hurst=0.1..0.4 xi0=0.02..0.1", UINT64_MAX - PATHS, PATHS, HST_F64);
    }
}

static void the_shortest_and_long_paths_are_followed(void **state)
{
    (void)state;
    check((hst_simulation_options){.model = "fbm", .steps = 1}, "", 1, 1, HST_F64);
    check((hst_simulation_options){.model = "fou", .steps = 40000}, "hurst=0.1..0.9", 0, 3,
          HST_F32);
}

typedef struct plans {
    hst_simulation *simulation;
    hst_gradient *gradient;
} plans;

static plans plan(hst_simulation_options options, const char *parameters, const char *name)
{
    plans made = {0};
    test_setting setting = test_setting_of(options, parameters);
    assert_ok(test_setting_plan(device, &setting, &made.simulation));
    const hst_gradient_options wanted = {sizeof wanted, &name, 1};
    assert_ok(hst_gradient_create(made.simulation, &wanted, &made.gradient, &test_error));
    return made;
}

static void free_plans(plans made)
{
    hst_gradient_free(made.gradient);
    hst_simulation_free(made.simulation);
}

/* Every weight is `*weight`, and all is in host memory. */
static hst_status run(plans made, hst_simulation_inputs inputs, void *weight, int64_t paths,
                      int64_t length, void *results, int64_t count)
{
    inputs.size = sizeof inputs;
    const hst_array cotangent = {.data = weight, .rank = 2, .shape = {paths, length}};
    const hst_array result = {.data = results, .rank = count > 0, .shape = {count}, .strides = {1}};
    return hst_gradient_run(made.gradient, &inputs, &cotangent, &result, NULL, &test_error);
}

/* A draw of 7 paths straddles each batch's end. */
static void sums_carry_across_batches_and_repeat_exactly(void **state)
{
    (void)state;
    enum { DRAWS = 80000, MANY = 7 * DRAWS - 3 };
    plans made = plan((hst_simulation_options){.model = "gbm", .steps = 1, .paths_per_draw = 7},
                      "sigma=0", "s0");
    const hst_simulation_inputs inputs = {.first_path = 3};
    double *draws = test_doubles(DRAWS);
    assert_ok(run(made, inputs, &(double){0.5}, MANY, 2, draws, DRAWS));
    for (int i = 0; i < DRAWS; i++)
        assert_near(draws[i], i ? 7 : 4, 1e-13);
    assert_ok(run(made, inputs, &(double){0.5}, MANY, 2, draws, 0));
    assert_near(draws[0], MANY, 1e-7);
    assert_ok(run(made, inputs, &(double){0.5}, 0, 2, draws, 0));
    assert_near(draws[0], 0, 0);
    free_plans(made);

    made = plan((hst_simulation_options){.model = "fou", .steps = 64}, "", "hurst");
    for (int i = 0; i < 2; i++)
        assert_ok(run(made, inputs, &(double){1}, 5000, 65, draws + i, 1));
    assert_true(draws[0] != 0);
    assert_memory_equal(draws, draws + 1, sizeof *draws);
    free_plans(made);
    free(draws);
}

static void values_may_come_with_the_run(void **state)
{
    (void)state;
    hst_simulation_options options = {.model = "fou", .steps = SHORT};
    plans fixed = plan(options, "hurst=0.2 kappa=3", "hurst");
    plans open = plan(options, "", "hurst");
    double expected[PATHS];
    double found[PATHS];
    assert_ok(run(fixed, (hst_simulation_inputs){.seed = 9, .first_path = 5}, &(double){1}, PATHS,
                  SHORT + 1, expected, PATHS));
    hst_array number = test_rows_create(device, HST_F64, 1, 1, &(double){0.2});
    number.rank = 0;
    HST_SCOPED(buffer) offsets = NULL;
    assert_ok(hst_buffer_create(device, 16, NULL, &offsets, &test_error));
    assert_ok(hst_buffer_write(offsets, 0, (int64_t[]){7, 3}, 16, NULL, &test_error));
    hst_array seed = hst_buffer_matrix(offsets, HST_I64, 1, 1);
    seed.rank = 1;
    hst_array path = seed;
    path.offset = 8;
    const hst_parameter given[][2] = {{{"kappa", .value = 3}, {"hurst", .value = 0.2}},
                                      {{"kappa", .value = 3}, {"hurst", .array = &number}}};
    for (int i = 0; i < COUNT(given); i++) {
        const hst_simulation_inputs inputs = {.seed = 2,
                                              .first_path = 2,
                                              .parameters = given[i],
                                              .parameter_count = 2,
                                              .seed_offset = &seed,
                                              .path_offset = &path};
        assert_ok(run(open, inputs, &(double){1}, PATHS, SHORT + 1, found, PATHS));
        for (int row = 0; row < PATHS; row++)
            assert_near(found[row], expected[row], 1e-7);
    }
    hst_buffer_free(number.buffer);
    free_plans(fixed);
    free_plans(open);
}

/* A GPU's value is not read by a queued call, so only its result can show that it is not valid. */
static void a_queued_run_gives_nan_for_a_bad_value_on_a_gpu(void **state)
{
    (void)state;
    if (hst_device_limits_of(device)->kind == HST_DEVICE_CPU)
        skip();
    hst_stream *stream = NULL;
    assert_ok(hst_stream_create(device, &stream, &test_error));
    const char *const models[] = {"fgn", "fou"};
    for (int i = 0; i < 2 * COUNT(models); i++) {
        plans made =
            plan((hst_simulation_options){.model = models[i / 2], .steps = 8}, "", "hurst");
        hst_array number = test_rows_create(device, HST_F32, 1, 1, &(double){i % 2 ? 1.5 : 0.7});
        number.rank = 0;
        hst_simulation_inputs inputs = {.size = sizeof inputs,
                                        .parameters = &(hst_parameter){"hurst", .array = &number},
                                        .parameter_count = 1};
        const hst_array ones = {.data = &(double){1}, .rank = 2, .shape = {3, 8 + i / 2}};
        double found = 0;
        double expected = 0;
        assert_ok(hst_gradient_run(made.gradient, &inputs, &ones, &(hst_array){.data = &found},
                                   stream, &test_error));
        assert_ok(hst_stream_wait(stream, &test_error));
        assert_ok(run(made, (hst_simulation_inputs){0}, ones.data, 3, ones.shape[1], &expected, 0));
        if (i % 2)
            assert_true(isnan(found));
        else
            assert_near(found, expected, 1e-6 * fabs(expected));
        hst_buffer_free(number.buffer);
        free_plans(made);
    }
    hst_stream_free(stream);
}

static void assert_refused(const char *model, const char *name, hst_status status,
                           const char *words)
{
    HST_SCOPED(simulation) simulation = NULL;
    hst_gradient *gradient = NULL;
    test_setting setting =
        test_setting_of((hst_simulation_options){.model = model, .steps = 4}, "");
    assert_ok(test_setting_plan(device, &setting, &simulation));
    const hst_gradient_options options = {sizeof options, (const char *[]){name, name}, 2};
    assert_fails(hst_gradient_create(simulation, &options, &gradient, &test_error), status, words);
    assert_null(gradient);
}

static void what_has_no_unbiased_gradient_is_refused_by_name(void **state)
{
    (void)state;
    assert_refused("rough_heston", "xi", HST_INVALID, "rough_heston is not differentiable in xi");
    assert_refused("garch", "burn_in", HST_INVALID, "in burn_in, which is a whole number");
    assert_refused("fou", "start", HST_INVALID, "in start, which is a choice");
    assert_refused("gbm", "sigm", HST_INVALID, "gbm has no parameter 'sigm'");
    assert_refused("gbm", "mu", HST_INVALID, "mu is given twice");
    assert_refused("gbm", NULL, HST_INVALID, "NULL");
}

static void arrays_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    const hst_simulation_inputs none = {0};
    double results[4] = {0};
    double one = 1;
    plans made = plan((hst_simulation_options){.model = "garch", .steps = 4}, "", "alpha");
    assert_fails(run(made, none, &one, 3, 5, results, 1), HST_INVALID, "the cotangent");
    assert_fails(run(made, none, &one, 3, 4, results, 2), HST_INVALID, "the gradient in alpha");
    const hst_simulation_inputs list = {.parameters = &(hst_parameter){"alpha", .text = "0.1,0"},
                                        .parameter_count = 1};
    assert_fails(run(made, list, &one, 3, 4, results, 3), HST_INVALID, "must have the shape (2)");
    assert_ok(run(made, list, &one, 3, 4, results, 2));
    free_plans(made);
    made = plan((hst_simulation_options){.model = "stationary", .steps = 4}, "autocovariance=1,0.5",
                "autocovariance");
    assert_fails(run(made, none, &one, 3, 4, results, 2), HST_INVALID,
                 "no derivative in autocovariance");
    free_plans(made);
}

static void opencl_refuses(void **state)
{
    (void)state;
    assert_refused("gbm", "mu", HST_UNSUPPORTED, "OpenCL");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest refusal[] = {cmocka_unit_test(opencl_refuses)};
    if (argc > 1 && strncmp(argv[1], "opencl", 6) == 0)
        return cmocka_run_group_tests(refusal, NULL, NULL);
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_marked_parameter_matches_its_difference),
        cmocka_unit_test(lists_and_curves_have_a_gradient_in_each_number),
        cmocka_unit_test(special_values_keep_their_slopes),
        cmocka_unit_test(draws_pairs_and_noises_are_followed),
        cmocka_unit_test(chosen_components_and_times_are_followed),
        cmocka_unit_test(the_shortest_and_long_paths_are_followed),
        cmocka_unit_test(sums_carry_across_batches_and_repeat_exactly),
        cmocka_unit_test(values_may_come_with_the_run),
        cmocka_unit_test(a_queued_run_gives_nan_for_a_bad_value_on_a_gpu),
        cmocka_unit_test(what_has_no_unbiased_gradient_is_refused_by_name),
        cmocka_unit_test(arrays_that_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
