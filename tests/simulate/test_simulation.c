/* The plan's contract: parameters, arrays, streams, threads and refusals. */
#include "paths.h"
#include "support/device.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { STEPS = 252, LENGTH = STEPS + 1, PATHS = 9, VALUES = PATHS * LENGTH };

static const test_case SPEC = {"fbm", 0.3, STEPS, HST_F64};

static hst_device *device;
static hst_simulation *plan;
static double *expected;

static void sigma_and_horizon_scale_the_path(void **state)
{
    (void)state;
    const double sigmas[] = {2.5, 0};
    for (int s = 0; s < COUNT(sigmas); s++) {
        hst_parameter parameters[] = {{"sigma", .value = sigmas[s]},
                                      {"hurst", .value = SPEC.hurst}};
        hst_simulation_options options = {.size = sizeof options,
                                          .model = "fbm",
                                          .parameters = parameters,
                                          .parameter_count = 2,
                                          .steps = STEPS,
                                          .horizon = 7};
        hst_simulation *scaled = NULL;
        assert_ok(hst_simulation_create(device, &options, &scaled, &test_error));
        double *values = test_run(device, scaled, HST_F64, 5, 0, PATHS);
        for (int i = 0; i < VALUES; i++)
            assert_near(values[i], sigmas[s] * pow(7, SPEC.hurst) * expected[i], 1e-13 * sigmas[s]);
        free(values);
        hst_simulation_free(scaled);
    }
}

static void host_arrays_may_have_any_strides(void **state)
{
    (void)state;
    const int64_t strides[][2] = {{LENGTH, 1}, {1, PATHS}, {-LENGTH, 1}, {LENGTH, -1}};
    for (int s = 0; s < COUNT(strides); s++) {
        double values[VALUES] = {0};
        int64_t first = (strides[s][0] < 0 ? VALUES - LENGTH : 0) + (strides[s][1] < 0 ? STEPS : 0);
        hst_array out = hst_array_matrix(values + first, NULL, HST_F64, PATHS, LENGTH);
        out.strides[0] = strides[s][0];
        out.strides[1] = strides[s][1];
        assert_ok(hst_simulation_run(plan, 5, 0, &out, NULL, &test_error));
        for (int i = 0; i < VALUES; i++)
            assert_near(values[first + i / LENGTH * strides[s][0] + i % LENGTH * strides[s][1]],
                        expected[i], 0);
    }
}

static void device_arrays_may_be_transposed(void **state)
{
    (void)state;
    hst_array rows = test_rows_create(device, HST_F64, LENGTH, PATHS, NULL);
    hst_array out = rows;
    for (int axis = 0; axis < 2; axis++) {
        out.shape[axis] = rows.shape[1 - axis];
        out.strides[axis] = rows.strides[1 - axis];
    }
    assert_ok(hst_simulation_run(plan, 5, 0, &out, NULL, &test_error));
    double *values = test_rows_take(&rows);
    for (int i = 0; i < VALUES; i++)
        assert_near(values[i % LENGTH * PATHS + i / LENGTH], expected[i], 0);
    free(values);
}

/* Every other element, so that the CPU stages it too, and more than is staged at once. */
static void a_large_host_array_is_staged_in_parts(void **state)
{
    (void)state;
    const int64_t paths = 40001;
    double *values = test_doubles(2 * paths * LENGTH);
    hst_array out = hst_array_matrix(values, NULL, HST_F64, paths, LENGTH);
    out.strides[0] *= 2;
    out.strides[1] *= 2;
    assert_ok(hst_simulation_run(plan, 5, 0, &out, NULL, &test_error));
    double *direct = test_run(device, plan, HST_F64, 5, 0, paths);
    for (int64_t i = 0; i < paths * LENGTH; i++)
        assert_near(values[2 * i], direct[i], 0);
    free(direct);
    free(values);
}

static void a_plan_may_be_freed_while_its_work_is_queued(void **state)
{
    (void)state;
    HST_SCOPED(stream) stream = NULL;
    assert_ok(hst_stream_create(device, &stream, &test_error));
    hst_simulation *brief = test_plan(device, SPEC);
    hst_array out = test_rows_create(device, HST_F64, PATHS, LENGTH, NULL);
    for (int run = 200; run >= 5; run--)
        assert_ok(hst_simulation_run(brief, (uint64_t)run, 0, &out, stream, &test_error));
    hst_simulation_free(brief);
    hst_simulation_free(test_plan(device, (test_case){"fbm", 0.9, STEPS, HST_F64}));
    assert_ok(hst_stream_wait(stream, &test_error));
    double *values = test_rows_take(&out);
    assert_memory_equal(values, expected, sizeof(double[VALUES]));
    free(values);
}

static void *run_one_path(void *row)
{
    double *values = row;
    hst_array out = {.data = values, .rank = 1, .shape = {LENGTH}, .strides = {1}};
    uint64_t path = (uint64_t)values[0];
    for (int run = 0; run < 20; run++)
        if (hst_simulation_run(plan, 5, path, &out, NULL, NULL) != HST_OK)
            return row;
    return NULL;
}

static void threads_may_share_a_plan(void **state)
{
    (void)state;
    static double values[PATHS][LENGTH];
    pthread_t threads[PATHS];
    for (int i = 0; i < PATHS; i++) {
        values[i][0] = i;
        assert_int_equal(pthread_create(&threads[i], NULL, run_one_path, values[i]), 0);
    }
    for (int i = 0; i < PATHS; i++) {
        void *failed = NULL;
        pthread_join(threads[i], &failed);
        assert_null(failed);
    }
    assert_memory_equal(values, expected, sizeof values);
}

static int64_t driver_allocations(void)
{
    hst_memory_info info = {.size = sizeof info};
    assert_ok(hst_memory_describe(device, HST_MEMORY_DEVICE, &info, &test_error));
    return info.driver_allocations;
}

static void a_warm_run_asks_the_driver_for_no_memory(void **state)
{
    (void)state;
    hst_simulation *lengthy = test_plan(device, (test_case){"fbm", 0.3, 1 << 15, HST_F64});
    double *values = test_doubles((1 << 15) + 1);
    hst_array out = hst_array_matrix(values, NULL, HST_F64, 1, (1 << 15) + 1);
    assert_ok(hst_simulation_run(lengthy, 1, 0, &out, NULL, &test_error));
    int64_t before = driver_allocations();
    assert_ok(hst_simulation_run(lengthy, 2, 0, &out, NULL, &test_error));
    assert_int_equal(driver_allocations(), before);
    free(values);
    hst_simulation_free(lengthy);
}

static void refuse(hst_simulation_options options, const char *words)
{
    hst_simulation *refused = plan;
    options.size = sizeof options;
    assert_fails(hst_simulation_create(device, &options, &refused, &test_error), HST_INVALID,
                 words);
    assert_null(refused);
}

static void refuse_parameter(const char *name, double value, const char *words)
{
    hst_parameter given = {name, .value = value};
    refuse(
        (hst_simulation_options){
            .model = "fgn", .parameters = &given, .parameter_count = 1, .steps = 8},
        words);
}

static void bad_options_are_refused(void **state)
{
    (void)state;
    refuse_parameter("hurst", 0, "hurst is 0; it must be in (0, 1)");
    refuse_parameter("hurst", 1, "hurst is 1;");
    refuse_parameter("hurst", NAN, "nan");
    refuse_parameter("sigma", -1, "sigma is -1; it must be in [0, 1e+12]");
    refuse_parameter("sigma", INFINITY, "sigma is inf");
    hst_parameter twice[] = {{"sigma", .value = 2}, {"sigma", .value = 1}};
    refuse(
        (hst_simulation_options){
            .model = "fgn", .parameters = twice, .parameter_count = 2, .steps = 8},
        "sigma is given twice");
    refuse_parameter("H", 0.5, "no parameter 'H'; it has hurst, sigma; did you mean 'hurst'?");
    refuse_parameter(NULL, 0.5, "NULL");
    refuse((hst_simulation_options){.model = "fbn", .steps = 8},
           "no model 'fbn'; did you mean 'fgn' or 'fbm'?");
    refuse((hst_simulation_options){.steps = 8}, "NULL");
    refuse((hst_simulation_options){.model = "fgn", .parameter_count = 1, .steps = 8}, "NULL");
    refuse((hst_simulation_options){.model = "fgn"}, "steps is 0");
    refuse((hst_simulation_options){.model = "fgn", .steps = HST_MAX_STEPS + 1}, "67108864");
    refuse((hst_simulation_options){.model = "fgn", .steps = 8, .horizon = NAN}, "horizon is nan");
    refuse((hst_simulation_options){.model = "fgn", .steps = 8, .horizon = -1}, "horizon is -1");
    refuse((hst_simulation_options){.model = "fgn", .steps = 8, .dtype = HST_I32}, "f32 or f64");
    refuse((hst_simulation_options){.model = "fbm", .steps = 8, .horizon = 1e60, .dtype = HST_F32},
           "limits of f32");
    refuse((hst_simulation_options){.model = "fgn", .steps = 8, .horizon = 1e-60, .dtype = HST_F32},
           "limits of f32");
}

static void bad_outputs_are_refused(void **state)
{
    (void)state;
    double values[2 * LENGTH];
    hst_array out = hst_array_matrix(values, NULL, HST_F64, 2, LENGTH);
    assert_fails(hst_simulation_run(NULL, 1, 0, &out, NULL, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_simulation_run(plan, 1, 0, NULL, NULL, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_simulation_run(plan, 1, UINT64_MAX, &out, NULL, &test_error), HST_INVALID,
                 "pass the last one");
    out.strides[0] = 1;
    assert_fails(hst_simulation_run(plan, 1, 0, &out, NULL, &test_error), HST_INVALID, "overlap");
    out = hst_array_matrix(values, NULL, HST_F64, 2, STEPS);
    assert_fails(hst_simulation_run(plan, 1, 0, &out, NULL, &test_error), HST_INVALID, "has 253");
    out = hst_array_matrix(values, NULL, HST_F32, 2, LENGTH);
    assert_fails(hst_simulation_run(plan, 1, 0, &out, NULL, &test_error), HST_INVALID, "for f64");
    out = hst_array_matrix(values, NULL, HST_F64, INT64_MAX / 2, LENGTH);
    assert_fails(hst_simulation_run(plan, 1, 0, &out, NULL, &test_error), HST_INVALID,
                 "the output");
    out = hst_array_matrix(values, NULL, HST_F64, 0, LENGTH);
    assert_ok(hst_simulation_run(plan, 1, 0, &out, NULL, &test_error));
}

static int set_up(void **state)
{
    (void)state;
    plan = test_plan(device, SPEC);
    expected = test_run(device, plan, HST_F64, 5, 0, PATHS);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    hst_simulation_free(plan);
    free(expected);
    return 0;
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sigma_and_horizon_scale_the_path),
        cmocka_unit_test(host_arrays_may_have_any_strides),
        cmocka_unit_test(device_arrays_may_be_transposed),
        cmocka_unit_test(a_large_host_array_is_staged_in_parts),
        cmocka_unit_test(a_plan_may_be_freed_while_its_work_is_queued),
        cmocka_unit_test(threads_may_share_a_plan),
        cmocka_unit_test(a_warm_run_asks_the_driver_for_no_memory),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(bad_outputs_are_refused),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
