/* A user's model through the C API. tests/models/test_own.py has its laws. */
#include "support/check.h"
#include "support/device.h"

#include <math.h>
#include <string.h>

enum { PATHS = 37, STEPS = 70, OUTPUTS = 4 };

static hst_device *device;

/* The second state has a helper, a loop, a branch, <math.h> and the time. */
static const char pair[] =
    "#include <hurstle/stage.h>\n"
    "#include <tgmath.h>\n"
    "static hst_real total(const hst_real v[2]) {\n"
    "    hst_real sum = 0;\n"
    "    for (int i = 0; i < 2; i++) sum += v[i];\n"
    "    return sum;\n"
    "}\n"
    "HST_MODEL void pair(hst_real x[2], const hst_real dw[2], hst_real t, hst_real dt,\n"
    "                    hst_real kappa) {\n"
    "    x[0] = x[0] * exp(-kappa * dt) + dw[0];\n"
    "    if (x[0] > 0) x[1] += log(1 + x[0]) * dt;\n"
    "    x[1] += t * total(dw);\n"
    "}\n";

static const char late[] =
    "#include <hurstle/stage.h>\n"
    "static const hst_real levels[3] = {1, 2, 3};\n"
    "HST_MODEL void late(hst_real x[1], const hst_real dw[1], hst_real t, hst_real dt,\n"
    "                    hst_real speed) {\n"
    "    x[0] = levels[(int)(speed * t)];\n"
    "}\n";

static hst_array block_of(void *values, hst_dtype dtype, int64_t paths)
{
    hst_array block = hst_array_matrix(values, NULL, dtype, paths, (int64_t)OUTPUTS * (STEPS + 1));
    block.rank = 3;
    block.shape[1] = OUTPUTS;
    block.shape[2] = block.strides[1] = STEPS + 1;
    block.strides[2] = 1;
    return block;
}

static hst_simulation *plan_pair(bool is_fractional)
{
    const hst_parameter parameters[] = {
        {"kappa", .text = "1..3"}, {"x0", .text = "0.5,-1..1"}, {"hurst", .value = 0.3}};
    const hst_simulation_options options = {.size = sizeof options,
                                            .model_source = pair,
                                            .parameters = parameters,
                                            .parameter_count = 2 + is_fractional,
                                            .steps = STEPS,
                                            .dtype = HST_F32,
                                            .noise = true};
    hst_simulation *plan = NULL;
    assert_ok(hst_simulation_create(device, &options, &plan, &test_error));
    return plan;
}

static void follows_its_step(bool is_fractional)
{
    static float found[PATHS][OUTPUTS][STEPS + 1];
    static float alone[OUTPUTS][STEPS + 1];
    float labels[PATHS][2];
    memset(found, 0xFF, sizeof found);
    hst_simulation *plan = plan_pair(is_fractional);
    hst_array all = block_of(found, HST_F32, PATHS);
    hst_array one = block_of(alone, HST_F32, 1);
    hst_array drawn = hst_array_matrix(labels, NULL, HST_F32, PATHS, 2);
    assert_ok(hst_simulation_run(plan, 5, 0, &all, NULL, &test_error));
    assert_ok(hst_simulation_label(plan, 5, 0, &drawn, NULL, &test_error));
    for (int path = 0; path < PATHS; path++) {
        float(*values)[STEPS + 1] = found[path];
        double x[2] = {0.5, labels[path][1]};
        for (int step = 0; step <= STEPS; step++) {
            assert_near(values[0][step], x[0], 2e-5);
            assert_near(values[1][step], x[1], 2e-5);
            if (step == STEPS)
                break;
            double dw[2] = {values[2][step + 1] - values[2][step],
                            values[3][step + 1] - values[3][step]};
            assert_true(dw[0] != dw[1]);
            x[0] = x[0] * exp(-(double)labels[path][0] / STEPS) + dw[0];
            x[1] += (log1p(fmax(x[0], 0)) + step * (dw[0] + dw[1])) / STEPS;
        }
        assert_ok(hst_simulation_run(plan, 5, (uint64_t)path, &one, NULL, &test_error));
        assert_memory_equal(alone, values, sizeof alone);
    }
    hst_simulation_free(plan);
}

static void brownian_paths_follow_the_step_in_any_batch(void **state)
{
    (void)state;
    follows_its_step(false);
}

static void fractional_paths_follow_the_step_in_any_batch(void **state)
{
    (void)state;
    follows_its_step(true);
}

static void a_plan_may_be_freed_while_its_work_is_queued(void **state)
{
    (void)state;
    enum { MANY = 2000, RUNS = 8 };
    static float last[OUTPUTS][STEPS + 1];
    static float expected[OUTPUTS][STEPS + 1];
    hst_simulation *plan = plan_pair(false);
    hst_array one = block_of(expected, HST_F32, 1);
    assert_ok(hst_simulation_run(plan, RUNS, MANY - 1, &one, NULL, &test_error));
    HST_SCOPED(stream) stream = NULL;
    HST_SCOPED(buffer) buffer = NULL;
    assert_ok(hst_stream_create(device, &stream, &test_error));
    assert_ok(hst_buffer_create(device, MANY * sizeof last, stream, &buffer, &test_error));
    hst_array all = block_of(hst_buffer_data(buffer), HST_F32, MANY);
    all.device = device;
    all.buffer = buffer;
    for (uint64_t seed = 1; seed <= RUNS; seed++)
        assert_ok(hst_simulation_run(plan, seed, 0, &all, stream, &test_error));
    hst_simulation_free(plan);
    assert_ok(
        hst_buffer_read(buffer, (MANY - 1) * sizeof last, last, sizeof last, stream, &test_error));
    assert_ok(hst_stream_wait(stream, &test_error));
    assert_memory_equal(last, expected, sizeof last);
}

static void a_failed_check_names_its_place_and_leaves_the_plan_usable(void **state)
{
    (void)state;
    double speeds[PATHS] = {[3] = 2.5, [PATHS - 2] = 4};
    const hst_array array = hst_array_matrix(speeds, NULL, HST_F64, PATHS, 1);
    const hst_parameter speed = {"speed", .array = &array};
    const hst_program_options build = {sizeof build, .name = "late.c"};
    const hst_simulation_options options = {.size = sizeof options,
                                            .model_source = late,
                                            .model_options = &build,
                                            .parameters = &speed,
                                            .parameter_count = 1,
                                            .steps = 64,
                                            .dtype = HST_F32};
    static float values[PATHS][65];
    hst_array out = hst_array_matrix(values, NULL, HST_F32, PATHS, 65);
    hst_simulation *plan = NULL;
    assert_ok(hst_simulation_create(device, &options, &plan, &test_error));
    assert_fails(hst_simulation_run(plan, 1, 0, &out, NULL, &test_error), HST_DEVICE_FAULT,
                 "the index is 3 and the extent 3, at path = 35, step = 48");
    assert_non_null(strstr(test_error.message, "late.c:5:"));
    out.shape[0] = PATHS - 2;
    assert_ok(hst_simulation_run(plan, 1, 0, &out, NULL, &test_error));
    assert_near(values[3][64], 3, 0);
    assert_near(values[4][64], 1, 0);
    hst_simulation_free(plan);
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    const hst_parameter parameters[] = {{"x0", .text = "1,2"}, {"x0", .value = 1}};
    hst_simulation_options options = {
        .size = sizeof options, .model = "ou", .model_source = pair, .steps = 4};
    hst_simulation *plan = NULL;
    assert_fails(hst_simulation_create(device, &options, &plan, &test_error), HST_INVALID,
                 "only one of model");
    options.model = NULL;
    options.parameter_count = 2;
    assert_fails(hst_simulation_create(device, &options, &plan, &test_error), HST_INVALID,
                 "parameters is NULL");
    options.parameters = parameters;
    assert_fails(hst_simulation_create(device, &options, &plan, &test_error), HST_INVALID,
                 "x0 is given twice");
    options.parameter_count = 1;
    options.dtype = HST_F32;
    assert_fails(hst_simulation_create(device, &options, &plan, &test_error), HST_INVALID,
                 "pair needs a value for its parameter kappa");
    assert_null(plan);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(brownian_paths_follow_the_step_in_any_batch),
        cmocka_unit_test(fractional_paths_follow_the_step_in_any_batch),
        cmocka_unit_test(a_plan_may_be_freed_while_its_work_is_queued),
        cmocka_unit_test(a_failed_check_names_its_place_and_leaves_the_plan_usable),
        cmocka_unit_test(bad_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
