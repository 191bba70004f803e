/* Values that come with a run: from the host, from the device, and with a position. */
#include "base/text.h"
#include "device/device.h"
#include "simulate/models.h"
#include "support/device.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { PATHS = 5, STEPS = 24 };

static hst_device *device;
static hst_stream *stream;

static bool on_cpu(void)
{
    return hst_device_limits_of(device)->kind == HST_DEVICE_CPU;
}

static hst_simulation_options options_of(const char *model, const hst_parameter *given,
                                         size_t count)
{
    return (hst_simulation_options){.size = sizeof(hst_simulation_options),
                                    .model = model,
                                    .parameters = given,
                                    .parameter_count = count,
                                    .steps = STEPS};
}

static hst_simulation *plan_of(hst_simulation_options options)
{
    hst_simulation *plan = NULL;
    assert_ok(hst_simulation_create(device, &options, &plan, &test_error));
    return plan;
}

static hst_simulation_inputs inputs_of(const hst_parameter *given, size_t count, uint64_t first)
{
    return (hst_simulation_inputs){sizeof(hst_simulation_inputs), TEST_SEED, first, given,
                                   .parameter_count = count};
}

/* Runs an f64 plan into host memory. The caller frees the block's values. */
static hst_status try_run(hst_simulation *plan, hst_simulation_inputs inputs, hst_stream *on,
                          test_block *block)
{
    hst_simulation_info info = {.size = sizeof info};
    assert_ok(hst_simulation_describe(plan, &info, &test_error));
    *block = (test_block){PATHS, (int64_t)info.component_count, info.length, NULL};
    int64_t path_values = block->components * block->length;
    block->values = calloc(PATHS * (size_t)path_values, sizeof(double));
    hst_array out = {.data = block->values,
                     .rank = 3,
                     .shape = {PATHS, block->components, block->length},
                     .strides = {path_values, block->length, 1}};
    hst_status status = hst_simulation_run_with(plan, &inputs, &out, on, &test_error);
    if (on)
        assert_ok(hst_stream_wait(on, NULL));
    return status;
}

static test_block run(hst_simulation *plan, hst_simulation_inputs inputs, hst_stream *on)
{
    test_block block;
    assert_ok(try_run(plan, inputs, on, &block));
    return block;
}

static void expect_refusal(hst_simulation *plan, hst_simulation_inputs inputs, const char *words)
{
    test_block block;
    assert_int_equal(try_run(plan, inputs, NULL, &block), HST_INVALID);
    assert_non_null(strstr(test_error.message, words));
    free(block.values);
}

/* Frees both. */
static void expect_same(test_block found, test_block expected)
{
    assert_memory_equal(found.values, expected.values,
                        (size_t)(PATHS * found.components * found.length) * sizeof(double));
    free(found.values);
    free(expected.values);
}

/* The caller frees the buffer. */
static hst_array on_device(const void *values, hst_dtype dtype, int64_t count)
{
    hst_buffer *buffer = NULL;
    int64_t size = (int64_t)hst_dtype_size(dtype);
    assert_ok(hst_buffer_create(device, (count + 1) * size, NULL, &buffer, &test_error));
    assert_ok(hst_buffer_write(buffer, size, values, count * size, NULL, &test_error));
    hst_array array = hst_buffer_matrix(buffer, dtype, count, 1);
    array.rank = 1;
    array.offset = size;
    return array;
}

static void compare_with_plan(hst_simulation *plan, hst_simulation_options options,
                              hst_parameter given)
{
    hst_parameter all[32];
    size_t count = 0;
    for (size_t i = 0; i < options.parameter_count; i++)
        if (strcmp(options.parameters[i].name, given.name) != 0)
            all[count++] = options.parameters[i];
    all[count++] = given;
    options.parameters = all;
    options.parameter_count = count;
    test_block expected = {0};
    test_block found;
    hst_status planned = test_try_model(device, options, 3, PATHS, &expected);
    hst_status status = try_run(plan, inputs_of(&given, 1, 3), NULL, &found);
    bool is_reshaped = planned == HST_OK && expected.components != found.components;
    if (status != (is_reshaped ? HST_INVALID : planned))
        fail_msg("%s of %s: %s", given.name, options.model, test_error.message);
    if (status == HST_OK) {
        expect_same(found, expected);
        return;
    }
    free(found.values);
    free(expected.values);
}

static void replace_each_parameter(const hst_model_info *model, hst_simulation_options options)
{
    options.steps = STEPS;
    hst_simulation *plan = NULL;
    if (hst_simulation_create(device, &options, &plan, &test_error) != HST_OK)
        return;
    for (size_t i = 0; i < model->parameter_count; i++) {
        const hst_parameter_info *info = model->parameters[i];
        double usual = info->default_text ? strtod(info->default_text, NULL) : info->default_value;
        double near = usual == 0 ? 0.03 : 0.93 * usual;
        char texts[4][96];
        hst_format(texts[0], sizeof *texts, "%.17g",
                   info->kind == HST_PARAMETER_WHOLE ? usual + 1 : near);
        hst_format(texts[1], sizeof *texts, "%.17g..%.17g", fmin(near, usual), fmax(near, usual));
        hst_format(texts[2], sizeof *texts, "%.17g,%.17g", near / 2, near / 3);
        hst_format(texts[3], sizeof *texts, "0:%.17g,1:%.17g", near, usual);
        for (int j = 0; j < COUNT(texts); j++)
            compare_with_plan(plan, options, (hst_parameter){info->name, .text = texts[j]});
        for (const char *const *choice = info->choices; choice && *choice; choice++)
            compare_with_plan(plan, options, (hst_parameter){info->name, .text = *choice});
    }
    hst_simulation_free(plan);
}

static void a_value_gives_the_same_paths_with_the_plan_or_the_run(void **state)
{
    (void)state;
    if (on_cpu())
        test_each_model(replace_each_parameter);
    hst_simulation_options options = options_of("garch", NULL, 0);
    HST_SCOPED(simulation) plan = plan_of(options);
    compare_with_plan(plan, options, (hst_parameter){"omega", .value = 2});
    compare_with_plan(plan, options, (hst_parameter){"beta", .text = "0.3,0.2"});
    compare_with_plan(plan, options, (hst_parameter){"beta", .text = "0.1,0.4"});
}

static void a_persistent_series_gets_its_longer_burn_in(void **state)
{
    (void)state;
    HST_SCOPED(simulation) plan = plan_of(options_of("garch", NULL, 0));
    compare_with_plan(plan, options_of("garch", NULL, 0), (hst_parameter){"beta", .value = 0.8999});
    /* More forms than a plan keeps. */
    for (int burn_in = 0; burn_in < 20; burn_in++)
        compare_with_plan(plan, options_of("garch", NULL, 0),
                          (hst_parameter){"burn_in", .value = burn_in});
}

static void paths_do_not_depend_on_earlier_runs(void **state)
{
    (void)state;
    const char *const texts[] = {"0.5..0.6", "0.3",       "0.01..0.02", "0.3",
                                 "0.5..0.6", "0.1..0.99", "0.7"};
    hst_simulation_options options = options_of("fbm", NULL, 0);
    HST_SCOPED(simulation) plan = plan_of(options);
    for (int i = 0; i < COUNT(texts); i++) {
        hst_parameter given[] = {{"hurst", .text = texts[i]}, {"sigma", .value = 1 + i % 2}};
        expect_same(run(plan, inputs_of(given, 2, 1), i % 3 ? stream : NULL),
                    test_run_model(device, options_of("fbm", given, 2), 1, PATHS));
    }
}

static void an_array_starts_at_the_runs_first_draw(void **state)
{
    (void)state;
    static const double all[] = {0.9, 0.8, 0.2, 0.5, 0.7, 0.1};
    hst_array whole = {.data = (void *)all, .rank = 1, .shape = {COUNT(all)}, .strides = {1}};
    hst_array part = on_device(all + 2, HST_F64, 3);
    hst_parameter planned[] = {{"x0", .array = &whole}, {"hurst", .array = &whole}};
    hst_parameter given = {"hurst", .array = &part};
    hst_simulation_options options = options_of("fou", planned, 1);
    options.antithetic = true;
    HST_SCOPED(simulation) plan = plan_of(options);
    options.parameter_count = 2;
    for (int queued = 0; queued < 2; queued++)
        expect_same(run(plan, inputs_of(&given, 1, 5), queued ? stream : NULL),
                    test_run_model(device, options, 5, PATHS));

    double labels[3][2];
    hst_array out = hst_array_matrix(labels, NULL, HST_F64, 3, 2);
    hst_simulation_inputs inputs = inputs_of(&given, 1, 5);
    assert_ok(hst_simulation_label_with(plan, &inputs, &out, NULL, &test_error));
    for (int i = 0; i < 6; i++)
        assert_near(labels[i / 2][i % 2], all[2 + i / 2], 0);
    hst_simulation_inputs from_start = inputs_of(&planned[1], 1, 5);
    from_start.whole_arrays = 1;
    expect_same(run(plan, from_start, stream), run(plan, inputs, NULL));
    part.shape[0] = 2;
    expect_refusal(plan, inputs, "needs element 2 of the array for hurst");
    hst_buffer_free(part.buffer);
}

static void one_number_may_lie_on_the_device(void **state)
{
    (void)state;
    const char *const models[] = {"fbm", "fou"};
    hst_array number = on_device(&(float){0.25F}, HST_F32, 1);
    number.rank = 0;
    for (int i = 0; i < COUNT(models); i++) {
        HST_SCOPED(simulation) plan = plan_of(options_of(models[i], NULL, 0));
        hst_parameter given = {"hurst", .array = &number};
        test_block expected =
            run(plan, inputs_of(&(hst_parameter){"hurst", .value = 0.25}, 1, 0), NULL);
        test_block queued = run(plan, inputs_of(&given, 1, 0), stream);
        assert_near(test_share_near(queued, expected, 0, 1e-12), 1, 0);
        free(queued.values);
        expect_same(run(plan, inputs_of(&given, 1, 0), NULL), expected);
    }
    hst_buffer_free(number.buffer);
}

/* Elements 1 and 3 are not valid. */
static const struct {
    const char *model;
    const char *name;
    double values[PATHS];
    const char *words;
} INVALID[] = {
    {"fgn", "hurst", {0.1, 1, 0.5, NAN, 0.9}, "hurst is 1 for path 1"},
    {"fou", "hurst", {0.1, -0.1, 0.5, INFINITY, 0.9}, "hurst is -0.1 for path 1"},
    {"fou", "sigma", {0, -1, 0.5, NAN, 9}, "sigma is -1 for path 1"},
    {"garch", "alpha", {0, 0.16, 0.14, -0.01, 0.1}, "alpha is -0.01 for path 3"},
    {"ar", "ar", {0, 1, -0.99, -1.5, 0.5}, "not stationary"},
    {"poisson", "jump_rate", {0, 1e11, 3, -1, 9}, "jump_rate is -1"},
};

static void invalid_values_are_refused_or_give_nan(void **state)
{
    (void)state;
    for (int i = 0; i < COUNT(INVALID); i++) {
        HST_SCOPED(simulation) plan = plan_of(options_of(INVALID[i].model, NULL, 0));
        hst_array array = on_device(INVALID[i].values, HST_F64, PATHS);
        hst_parameter given = {INVALID[i].name, .array = &array};
        expect_refusal(plan, inputs_of(&given, 1, 0), INVALID[i].words);
        if (!on_cpu()) {
            test_block found = run(plan, inputs_of(&given, 1, 0), stream);
            double valid[PATHS];
            for (int path = 0; path < PATHS; path++)
                valid[path] = INVALID[i].values[path - path % 2];
            given.array = &(hst_array){.data = valid, .rank = 1, .shape = {PATHS}, .strides = {1}};
            test_block expected = run(plan, inputs_of(&given, 1, 0), NULL);
            for (int64_t at = 0, size = found.components * found.length; at < PATHS * size; at++) {
                assert_int_equal(isnan(found.values[at]) != 0, at / size % 2);
                found.values[at] = at / size % 2 ? expected.values[at] : found.values[at];
            }
            expect_same(found, expected);
        }
        hst_buffer_free(array.buffer);
    }
}

/* No limits describe its check, so even a queued run looks at the values. */
static void a_check_that_a_gpu_cannot_make_is_made_on_the_host(void **state)
{
    (void)state;
    HST_SCOPED(simulation) plan = plan_of(options_of("hawkes", NULL, 0));
    hst_array array = on_device((double[PATHS]){1, 1, 1e11, 1, 1}, HST_F64, PATHS);
    test_block block;
    assert_int_equal(
        try_run(plan, inputs_of(&(hst_parameter){"mu", .array = &array}, 1, 0), stream, &block),
        HST_INVALID);
    assert_non_null(strstr(test_error.message, "for path 2"));
    free(block.values);
    hst_buffer_free(array.buffer);
}

static void check_position(hst_simulation_options options, const hst_parameter *given, size_t count)
{
    HST_SCOPED(simulation) plan = plan_of(options);
    for (uint64_t moved = 0; moved < 4; moved++) {
        hst_array seed = on_device(&(int64_t){-3}, HST_I64, 1);
        hst_array path = on_device(&(uint64_t){(UINT64_C(1) << 40) + moved}, HST_U64, 1);
        hst_simulation_inputs inputs = inputs_of(given, count, 3);
        inputs.seed_offset = moved ? &seed : NULL;
        inputs.path_offset = &path;
        hst_simulation_inputs plain = inputs_of(given, count, (UINT64_C(1) << 40) + moved + 3);
        plain.seed -= moved ? 3 : 0;
        expect_same(run(plan, inputs, stream), run(plan, plain, stream));
        hst_buffer_free(seed.buffer);
        hst_buffer_free(path.buffer);
    }
}

static void a_position_moves_the_seed_and_the_first_path(void **state)
{
    (void)state;
    hst_array array = on_device((double[PATHS]){1, 2, 3, 4, 5}, HST_F64, PATHS);
    const hst_parameter given[] = {{"hurst", .text = "0.2..0.4"}, {"sigma", .array = &array}};
    hst_simulation_options options = options_of("fbm", NULL, 0);
    check_position(options, NULL, 0);
    check_position(options, given, 1);
    hst_array exponents = on_device((double[PATHS]){0.1, 0.7, 0.3, 0.9, 0.5}, HST_F64, PATHS);
    check_position(options, &(hst_parameter){"hurst", .array = &exponents}, 1);
    hst_buffer_free(exponents.buffer);
    options.antithetic = true;
    check_position(options, given, 2);
    options.antithetic = false;
    options.steps = 9000;
    check_position(options, NULL, 0);
    hst_buffer_free(array.buffer);
}

static void a_model_of_your_own_takes_new_values(void **state)
{
    (void)state;
    hst_parameter given[] = {{"rate", .value = 1}, {"x0", .value = 1}};
    hst_simulation_options options = options_of(NULL, given, 1);
    options.model_source = "#include <hurstle/stage.h>\n"
                           "HST_MODEL void walk(hst_real x[1], const hst_real dw[1], hst_real t, "
                           "hst_real dt, hst_real rate)\n"
                           "{ x[0] += rate * dt + dw[0]; }\n";
    HST_SCOPED(simulation) plan = plan_of(options);
    given[0].value = 3;
    options.parameter_count = 2;
    expect_same(run(plan, inputs_of(given, 2, 0), NULL), test_run_model(device, options, 0, PATHS));
    check_position(options, given, 2);
    expect_refusal(plan, inputs_of(&(hst_parameter){"hurst", .value = 0.7}, 1, 0), "Brownian");
}

static void mistakes_are_refused(void **state)
{
    (void)state;
    HST_SCOPED(simulation) plan = plan_of(options_of("fgn", NULL, 0));
    const hst_parameter twice[] = {{"hurst", .value = 0.1}, {"hurst", .value = 0.2}};
    expect_refusal(plan, inputs_of(twice, 2, 0), "given twice");
    expect_refusal(plan, inputs_of(&(hst_parameter){"H", .value = 0.1}, 1, 0), "no parameter");
    expect_refusal(plan, inputs_of(NULL, 1, 0), "parameters is NULL");
    hst_simulation_inputs inputs = inputs_of(NULL, 0, 0);
    inputs.path_offset = &(hst_array){.data = &(double){1}};
    expect_refusal(plan, inputs, "one 64-bit integer");
}

enum { THREADS = 4, ROUNDS = 40 };

typedef struct racer {
    hst_simulation *plan;
    hst_parameter given;
    test_block expected;
    int failures;
} racer;

static void *race(void *context)
{
    racer *self = context;
    hst_simulation_inputs inputs = inputs_of(&self->given, 1, 0);
    for (int round = 0; round < ROUNDS; round++) {
        double found[PATHS * STEPS];
        hst_array out = hst_array_matrix(found, NULL, HST_F64, PATHS, STEPS);
        self->failures += hst_simulation_run_with(self->plan, &inputs, &out, NULL, NULL) != HST_OK;
        for (int i = 0; i < COUNT(found); i++)
            self->failures += found[i] != self->expected.values[i];
    }
    return NULL;
}

static void threads_may_run_one_plan_with_their_own_values(void **state)
{
    (void)state;
    const char *const texts[THREADS] = {"0.1", "0.8", "0.1..0.2", "0.7..0.9"};
    HST_SCOPED(simulation) plan = plan_of(options_of("fgn", NULL, 0));
    racer racers[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        racers[i] = (racer){plan, {"hurst", .text = texts[i]}, .failures = 0};
        racers[i].expected =
            test_run_model(device, options_of("fgn", &racers[i].given, 1), 0, PATHS);
    }
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, race, &racers[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        assert_int_equal(racers[i].failures, 0);
        free(racers[i].expected.values);
    }
}

/* Each pair has the same order, but is scanned along time in different ways. */
static void a_run_is_scanned_as_its_own_values_need(void **state)
{
    (void)state;
    const hst_parameter cases[][2][3] = {
        {{{"d", .value = 0}, {"ar", .value = 0.5}, {"ma", .value = 0}},
         {{"d", .value = 2}, {"ar", .value = 0.5}, {"ma", .value = 0}}},
        {{{"d", .value = 0}, {"ar", .value = 0}, {"ma", .text = "0.5,0.2"}},
         {{"d", .value = 0}, {"ar", .text = "0.7,0.2"}, {"ma", .value = 0}}},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        test_block blocks[2];
        for (int planned = 0; planned < 2; planned++) {
            hst_simulation_options options = options_of("arima", cases[i][planned], 3);
            options.steps = on_cpu() ? 2100 : 800;
            HST_SCOPED(simulation) plan = plan_of(options);
            assert_ok(try_run(plan, inputs_of(cases[i][1], 3, 0), NULL, &blocks[planned]));
        }
        assert_near(test_share_near(blocks[0], blocks[1], 0, 0), 1, 0);
        free(blocks[0].values);
        free(blocks[1].values);
    }
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    if (hst_stream_create(device, &stream, &test_error) != HST_OK)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_is_scanned_as_its_own_values_need),
        cmocka_unit_test(a_value_gives_the_same_paths_with_the_plan_or_the_run),
        cmocka_unit_test(a_persistent_series_gets_its_longer_burn_in),
        cmocka_unit_test(paths_do_not_depend_on_earlier_runs),
        cmocka_unit_test(an_array_starts_at_the_runs_first_draw),
        cmocka_unit_test(one_number_may_lie_on_the_device),
        cmocka_unit_test(invalid_values_are_refused_or_give_nan),
        cmocka_unit_test(a_check_that_a_gpu_cannot_make_is_made_on_the_host),
        cmocka_unit_test(a_position_moves_the_seed_and_the_first_path),
        cmocka_unit_test(a_model_of_your_own_takes_new_values),
        cmocka_unit_test(mistakes_are_refused),
        cmocka_unit_test(threads_may_run_one_plan_with_their_own_values),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    hst_stream_free(stream);
    return failures;
}
