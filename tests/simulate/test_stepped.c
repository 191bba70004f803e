/* The stepped driver's handling of memory, streams and threads, on a model that uses all its parts.
 */
#include "device/device.h"
#include "simulate/models.h"
#include "simulate/parameters/curve.h"
#include "simulate/plan.h"
#include "simulate/stepped/overlap.h"
#include "support/device.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

enum { PATHS = 6, STEPS = 50, LENGTH = STEPS + 1, VALUES = PATHS * 2 * LENGTH };

static hst_device *device;
static double starts[PATHS] = {1, 2, 3, 4, 5, 6};
static const hst_array start_array = {.data = starts, .rank = 1, .shape = {PATHS}, .strides = {1}};
static const hst_parameter given[] = {{"hurst", .text = "0.2..0.4"}, {"x0", .array = &start_array}};
static const hst_simulation_options OPTIONS = {.size = sizeof OPTIONS,
                                               .model = "fou",
                                               .parameters = given,
                                               .parameter_count = 2,
                                               .steps = STEPS,
                                               .noise = true};
static hst_simulation *plan;
static test_block expected;

static hst_array host_block(void *values, int64_t paths)
{
    return (hst_array){.data = values,
                       .rank = 3,
                       .shape = {paths, 2, LENGTH},
                       .strides = {2L * LENGTH, LENGTH, 1}};
}

static void the_axes_may_lie_in_any_order(void **state)
{
    (void)state;
    double values[VALUES];
    hst_array out = host_block(values, PATHS);
    const int64_t strides[][3] = {{1, PATHS, 2L * PATHS}, {LENGTH, (int64_t)PATHS * LENGTH, 1}};
    for (int s = 0; s < COUNT(strides); s++) {
        for (int axis = 0; axis < 3; axis++)
            out.strides[axis] = strides[s][axis];
        assert_ok(hst_simulation_run(plan, TEST_SEED, 0, &out, NULL, &test_error));
        for (int i = 0; i < VALUES; i++)
            assert_near(values[i / (2 * LENGTH) * strides[s][0] + i / LENGTH % 2 * strides[s][1] +
                               i % LENGTH * strides[s][2]],
                        expected.values[i], 0);
    }
}

static void a_plan_may_be_freed_while_its_work_is_queued(void **state)
{
    (void)state;
    HST_SCOPED(stream) stream = NULL;
    hst_simulation *brief = NULL;
    assert_ok(hst_stream_create(device, &stream, &test_error));
    assert_ok(hst_simulation_create(device, &OPTIONS, &brief, &test_error));
    double values[VALUES];
    hst_array out = host_block(values, PATHS);
    for (uint64_t seed = 100; seed >= TEST_SEED; seed--)
        assert_ok(hst_simulation_run(brief, seed, 0, &out, stream, &test_error));
    hst_simulation_free(brief);
    /* This one would take over the first one's tables, were they free. */
    hst_simulation_options other = {
        .size = sizeof other, .model = "fou", .steps = 7, .noise = true};
    assert_ok(hst_simulation_create(device, &other, &brief, &test_error));
    assert_ok(hst_stream_wait(stream, &test_error));
    hst_simulation_free(brief);
    assert_memory_equal(values, expected.values, sizeof values);
}

static void *run_one_path(void *row)
{
    hst_array out = host_block(row, 1);
    uint64_t path = (uint64_t)((double *)row)[0];
    for (int run = 0; run < 20; run++)
        if (hst_simulation_run(plan, TEST_SEED, path, &out, NULL, NULL) != HST_OK)
            return row;
    return NULL;
}

static void threads_may_share_a_plan(void **state)
{
    (void)state;
    static double values[PATHS][2 * LENGTH];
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
    assert_memory_equal(values, expected.values, sizeof values);
}

static void a_batch_whose_noise_is_made_in_parts_is_the_same(void **state)
{
    (void)state;
    hst_simulation_options options = OPTIONS;
    options.parameter_count = 1;
    options.steps = 5000;
    options.every = 2500;
    options.antithetic = true;
    assert_ok(hst_cpu_set_threads(1, &test_error));
    test_block complete = test_run_model(device, options, 1, 100);
    test_block end = test_run_model(device, options, 60, 41);
    assert_ok(hst_cpu_set_threads(0, &test_error));
    assert_near(test_share_near(end, complete, 59, 0), 1, 0);
    free(complete.values);
    free(end.values);
}

static void check_against_parts(hst_simulation_options options, int64_t paths, int64_t part_paths)
{
    test_block complete = test_run_model(device, options, 1, paths);
    for (int64_t first = 0; first < paths; first += part_paths) {
        int64_t count = paths - first < part_paths ? paths - first : part_paths;
        test_block part = test_run_model(device, options, (uint64_t)(1 + first), count);
        assert_near(test_share_near(part, complete, first, 0), 1, 0);
        free(part.values);
    }
    free(complete.values);
}

/* A GPU deals a large batch's rows out by where they lie in memory, and a small one's in order. */
static void a_large_batch_is_the_same_as_small_ones(void **state)
{
    (void)state;
    const hst_simulation_options cases[] = {
        {.model = "fou", .steps = 70, .noise = true, .antithetic = true},
        {.model = "gbm", .steps = 65, .dtype = HST_F32},
        {.model = "gbm", .steps = 66, .dtype = HST_F32},
        {.model = "garch", .steps = 67, .dtype = HST_F32},
        {.model = "heston", .steps = 69, .dtype = HST_F32},
    };
    for (int i = 0; i < COUNT(cases); i++)
        check_against_parts(cases[i], 2048 + 39, 63);
    /* Between these sizes a path has each number of threads. Some of the lengths align its rows. */
    for (int64_t paths = 1500; paths < 50000; paths *= 2)
        for (int64_t steps = 33; steps < 35; steps++)
            check_against_parts(
                (hst_simulation_options){.model = "bergomi", .steps = steps, .noise = true}, paths,
                paths - 9);
}

/* The fewest paths, in steps of 1,000, that the plan would step beside its noise. */
static int64_t overlapped_paths(const hst_simulation *sliced)
{
    hst_step_batch batch = {.launch.paths = 0};
    while (!hst_overlap_suits((const hst_stepped *)sliced->values.driver, &batch)) {
        batch.launch.paths += 1000;
        assert_true(batch.launch.paths < 1000000);
    }
    return batch.launch.paths;
}

static void a_batch_that_is_stepped_beside_its_noise_is_the_same(void **state)
{
    (void)state;
    if (hst_device_limits_of(device)->kind != HST_DEVICE_CUDA)
        skip();
    hst_simulation_options cases[] = {{.model = "fou"},
                                      {.model = "cfbm", .every = 100, .antithetic = true}};
    for (int i = 0; i < COUNT(cases); i++) {
        HST_SCOPED(simulation) sliced = NULL;
        cases[i].size = sizeof cases[i];
        cases[i].parameters = given;
        cases[i].parameter_count = 1;
        cases[i].steps = 500;
        assert_ok(hst_simulation_create(device, &cases[i], &sliced, &test_error));
        int64_t paths = overlapped_paths(sliced) * 3 / 2;
        check_against_parts(cases[i], paths, paths / 4);
    }
}

static void streams_may_share_a_plan_that_steps_beside_its_noise(void **state)
{
    (void)state;
    if (hst_device_limits_of(device)->kind != HST_DEVICE_CUDA)
        skip();
    enum { STREAMS = 3 };
    const hst_simulation_options options = {
        .size = sizeof options, .model = "fou", .steps = 500, .every = 500};
    HST_SCOPED(simulation) sliced = NULL;
    assert_ok(hst_simulation_create(device, &options, &sliced, &test_error));
    int64_t paths = overlapped_paths(sliced);
    test_block complete = test_run_model(device, options, 0, STREAMS * paths);
    hst_stream *streams[STREAMS];
    hst_array rows[STREAMS];
    for (int i = 0; i < STREAMS; i++) {
        assert_ok(hst_stream_create(device, &streams[i], &test_error));
        rows[i] = test_rows_create(device, HST_F64, paths, 2, NULL);
    }
    for (int run = 0; run < 4 * STREAMS; run++) {
        int i = run % STREAMS;
        uint64_t seed = run < 3 * STREAMS ? 0 : TEST_SEED;
        assert_ok(hst_simulation_run(sliced, seed, (uint64_t)(i * paths), &rows[i], streams[i],
                                     &test_error));
    }
    for (int i = 0; i < STREAMS; i++) {
        assert_ok(hst_stream_wait(streams[i], &test_error));
        hst_stream_free(streams[i]);
        test_block part = {paths, 1, 2, test_rows_take(&rows[i])};
        assert_near(test_share_near(part, complete, i * paths, 0), 1, 0);
        free(part.values);
    }
    free(complete.values);
}

static void labels_go_to_the_device(void **state)
{
    (void)state;
    hst_array rows = test_rows_create(device, HST_F64, 4, 2, NULL);
    assert_ok(hst_simulation_label(plan, TEST_SEED, 2, &rows, NULL, &test_error));
    double *labels = test_rows_take(&rows);
    for (int64_t i = 0; i < 4; i++) {
        assert_near(labels[2 * i], 0.3, 0.1);
        assert_near(labels[2 * i + 1], expected.values[(i + 2) * 2 * LENGTH], 0);
    }
    free(labels);
}

static void bad_outputs_are_refused(void **state)
{
    (void)state;
    double values[VALUES];
    hst_array out = host_block(values, PATHS);
    assert_fails(hst_simulation_run(plan, 1, 1, &out, NULL, &test_error), HST_INVALID,
                 "path 6 needs element 6 of the array for x0");
    out.strides[1] = 1;
    assert_fails(hst_simulation_run(plan, 1, 0, &out, NULL, &test_error), HST_INVALID, "overlap");
    out = hst_array_matrix(values, NULL, HST_F64, 2, LENGTH);
    assert_fails(hst_simulation_run(plan, 1, 0, &out, NULL, &test_error), HST_INVALID,
                 "(paths, 2, 51)");
    assert_fails(hst_simulation_label(plan, 1, 0, &out, NULL, &test_error), HST_INVALID,
                 "2 labels");
    out = hst_array_matrix(values, NULL, HST_F64, 2, 2);
    assert_fails(hst_simulation_label(plan, 1, 5, &out, NULL, &test_error), HST_INVALID, "draw 6");
}

static void a_curve_is_integrated_across_its_points(void **state)
{
    (void)state;
    const hst_curve curve = {3, (const double[]){0.5, 2, 0.75, -1, 2, 4}};
    const double rates[] = {0, 1e-9, 0.3, 20};
    const int parts = 200000;
    for (int r = 0; r < COUNT(rates); r++) {
        double sum = 0;
        for (int i = 0; i < parts; i++) {
            double time = 0.25 + 2 * (i + 0.5) / parts;
            sum += hst_curve_at(curve, time) * exp(-rates[r] * (2.25 - time)) * 2 / parts;
        }
        assert_near(hst_curve_integral(curve, 0.25, 2.25, rates[r]), sum, 1e-9);
    }
    assert_near(hst_curve_integral(curve, 0.25, 2.25, 0), 0.5 + 0.125 + 1.875 + 1, 1e-15);
}

static int set_up(void **state)
{
    (void)state;
    expected = test_run_model(device, OPTIONS, 0, PATHS);
    return hst_simulation_create(device, &OPTIONS, &plan, &test_error) != HST_OK;
}

static int tear_down(void **state)
{
    (void)state;
    hst_simulation_free(plan);
    free(expected.values);
    return 0;
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_axes_may_lie_in_any_order),
        cmocka_unit_test(a_plan_may_be_freed_while_its_work_is_queued),
        cmocka_unit_test(threads_may_share_a_plan),
        cmocka_unit_test(a_batch_whose_noise_is_made_in_parts_is_the_same),
        cmocka_unit_test(a_large_batch_is_the_same_as_small_ones),
        cmocka_unit_test(a_batch_that_is_stepped_beside_its_noise_is_the_same),
        cmocka_unit_test(streams_may_share_a_plan_that_steps_beside_its_noise),
        cmocka_unit_test(labels_go_to_the_device),
        cmocka_unit_test(bad_outputs_are_refused),
        cmocka_unit_test(a_curve_is_integrated_across_its_points),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
