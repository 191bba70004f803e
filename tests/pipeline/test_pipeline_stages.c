/* Stage C stages in a pipeline: bindings, mismatches, loops and failed checks. */
#include "counting.h"
#include "support/device.h"

#include <string.h>

static hst_program *program;

static hst_status add(hst_pipeline *pipeline, const char *name, const hst_parameter *bindings,
                      size_t count)
{
    const hst_stage *stage = NULL;
    assert_ok(hst_program_stage(program, name, &stage, &test_error));
    return hst_pipeline_add_stage(pipeline, stage, bindings, count, &test_error);
}

static hst_status add_shift(hst_pipeline *pipeline, double by)
{
    return add(pipeline, "shift", &(hst_parameter){"by", .value = by}, 1);
}

static void outputs_feed_inputs_in_order_and_stay_on_the_device(void **state)
{
    (void)state;
    counting stream = {.items = 100, .longest = 3000, .added = 3 + 20};
    HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 0);
    double amounts[] = {10, -1, 20};
    hst_array every_other = {amounts, .dtype = HST_F64, .rank = 1, .shape = {2}, .strides = {2}};
    assert_ok(add(pipeline, "shift", &(hst_parameter){"by", .text = "3"}, 1));
    assert_ok(add(pipeline, "split", NULL, 0));
    assert_ok(add(pipeline, "merge", &(hst_parameter){"amounts", .array = &every_other}, 1));
    amounts[2] = -1;
    assert_ok(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error));
    assert_int_equal(stream.taken, 100);
    assert_int_equal(part_named(pipeline, "stage 'split'")->calls, 100);
    if (hst_device_native(device))
        assert_int_equal(part_named(pipeline, "download")->bytes,
                         part_named(pipeline, "source")->bytes);
}

static hst_status check_rounds(void *context, int64_t index, const hst_array *arrays, size_t count,
                               hst_error *error)
{
    (void)count, (void)error;
    counting *stream = context;
    static const double rounds[] = {40, 80, 100};
    int64_t item = index / 3;
    int64_t last = counting_length(stream, item) - 1;
    assert_int_equal(arrays->shape[0], last + 1);
    assert_near(((double *)arrays->data)[last],
                1e6 * (double)item + (double)last + 3 * rounds[index % 3] + stream->added, 0);
    stream->taken = index + 1;
    return HST_OK;
}

static void a_loop_passes_on_every_so_many_rounds(void **state)
{
    (void)state;
    for (int after = 0; after <= 1; after++) {
        counting stream = {.items = 4, .longest = 500, .added = 0.5 + 0.25 * after};
        HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 2);
        assert_ok(add_shift(pipeline, 0.5));
        assert_ok(add_shift(pipeline, 1));
        assert_ok(add_shift(pipeline, 2));
        assert_ok(hst_pipeline_feed_back(pipeline, 2, 100, 40, &test_error));
        if (after)
            assert_ok(add_shift(pipeline, 0.25));
        assert_ok(hst_pipeline_run(pipeline, check_rounds, &stream, &test_error));
        assert_int_equal(stream.taken, 4 * 3);
    }
}

static void a_long_loop_takes_constant_memory(void **state)
{
    (void)state;
    counting stream = {.items = 1, .longest = 1, .added = 2000};
    HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 0);
    assert_ok(add_shift(pipeline, 1));
    assert_ok(hst_pipeline_feed_back(pipeline, 1, 2000, 0, &test_error));
    int64_t before = memory_now(HST_MEMORY_DEVICE).driver_allocations;
    assert_ok(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error));
    assert_int_equal(stream.taken, 1);
    assert_in_range(memory_now(HST_MEMORY_DEVICE).driver_allocations - before, 0, 40);
}

static hst_status take_nothing(void *context, int64_t index, const hst_array *arrays, size_t count,
                               hst_error *error)
{
    (void)context, (void)index, (void)arrays, (void)error;
    assert_int_equal(count, 0);
    return HST_OK;
}

static void a_bound_output_adds_up_over_the_stream(void **state)
{
    (void)state;
    counting stream = {.items = 50, .longest = 200};
    int32_t expected = 7;
    int32_t total = 7;
    for (int64_t i = 0; i < stream.items; i++)
        expected += (int32_t)counting_length(&stream, i);
    HST_SCOPED(buffer) buffer = NULL;
    assert_ok(hst_buffer_create(device, sizeof total, NULL, &buffer, &test_error));
    assert_ok(hst_buffer_write(buffer, 0, &total, sizeof total, NULL, &test_error));
    hst_array kept = {hst_buffer_data(buffer), 0, device, buffer, HST_I32, 1, {1}, {1}};
    hst_array on_host = {&total, 0, NULL, NULL, HST_I32, 1, {1}, {1}};
    HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 0);
    if (hst_device_native(device))
        assert_fails(add(pipeline, "tally", &(hst_parameter){"total", .array = &on_host}, 1),
                     HST_INVALID, "the output total is bound on cpu");
    assert_ok(add(pipeline, "tally", &(hst_parameter){"total", .array = &kept}, 1));
    assert_ok(hst_pipeline_run(pipeline, take_nothing, NULL, &test_error));
    assert_ok(hst_buffer_read(buffer, 0, &total, sizeof total, NULL, &test_error));
    assert_int_equal(total, expected);
}

static hst_status check_zeros(void *context, int64_t index, const hst_array *arrays, size_t count,
                              hst_error *error)
{
    (void)count, (void)error;
    for (int64_t i = 0; i < arrays->shape[0]; i++)
        assert_near(((double *)arrays->data)[i], i % 2 ? 0 : 1e6 * (double)index + (double)i, 0);
    ((counting *)context)->taken++;
    return HST_OK;
}

static void unwritten_elements_are_zero_in_reused_memory(void **state)
{
    (void)state;
    counting stream = {.items = 60, .longest = 60};
    HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 0);
    assert_ok(add_shift(pipeline, 0));
    assert_ok(add_shift(pipeline, 0));
    assert_ok(add(pipeline, "evens", NULL, 0));
    assert_ok(hst_pipeline_run(pipeline, check_zeros, &stream, &test_error));
    assert_int_equal(stream.taken, 60);
}

static void a_failed_check_names_the_stage_the_item_and_the_line(void **state)
{
    (void)state;
    counting stream = {.longest = 100};
    HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 0);
    assert_ok(add_shift(pipeline, 0));
    assert_ok(add(pipeline, "below", &(hst_parameter){"limit", .value = 9e6}, 1));
    assert_ok(add_shift(pipeline, 0));
    assert_fails(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error), HST_DEVICE_FAULT,
                 "stage 'below', item 9: ");
    assert_non_null(strstr(test_error.message, "stages.c:7"));
    assert_int_equal(stream.taken, 9);
    stream.items = 9;
    stream.taken = 0;
    for (int run = 0; run < 3; run++, stream.taken = 0)
        assert_ok(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error));
}

static void a_failure_in_a_loop_names_the_round(void **state)
{
    (void)state;
    counting stream = {.longest = 1};
    HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 0);
    assert_ok(add_shift(pipeline, 1));
    assert_ok(add(pipeline, "below", &(hst_parameter){"limit", .value = 77}, 1));
    assert_ok(hst_pipeline_feed_back(pipeline, 2, INT64_MAX, 0, &test_error));
    assert_fails(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error), HST_DEVICE_FAULT,
                 "stage 'below', item 0, round 77: ");
}

static void an_item_that_a_stage_refuses_is_named(void **state)
{
    (void)state;
    counting stream = {.longest = 7918};
    HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 0);
    assert_ok(add(pipeline, "brief", NULL, 0));
    assert_fails(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error), HST_INVALID,
                 "stage 'brief', item 5: ");
    assert_int_equal(stream.taken, 5);
}

static hst_pipeline *pipeline_of(hst_port port)
{
    hst_pipeline *pipeline = NULL;
    assert_ok(hst_pipeline_create(device, NULL, &pipeline, &test_error));
    assert_ok(hst_pipeline_add_source(pipeline, counting_source, NULL, &port, 1, &test_error));
    return pipeline;
}

static void mismatched_stages_are_refused_when_added(void **state)
{
    (void)state;
    HST_SCOPED(pipeline) floats = pipeline_of((hst_port){HST_F32, 1, {0}});
    assert_fails(add_shift(floats, 1), HST_INVALID,
                 "stage 'shift': it takes const double in[n], but source gives f32[?]");
    HST_SCOPED(pipeline) quads = pipeline_of((hst_port){HST_F64, 2, {0, 4}});
    assert_fails(add_shift(quads, 1), HST_INVALID, "but source gives f64[?][4]");
    assert_fails(add(quads, "firsts", NULL, 0), HST_INVALID, "it takes const double in[n][3]");
    HST_SCOPED(pipeline) triples = pipeline_of((hst_port){HST_F64, 2, {6, 3}});
    assert_ok(add(triples, "firsts", NULL, 0));
    assert_fails(hst_pipeline_feed_back(triples, 1, 2, 0, &test_error), HST_INVALID,
                 "gives f64[6], which cannot go back to stage 'firsts' as f64[6][3]");
    assert_fails(add(triples, "brief", NULL, 0), HST_INVALID, "n <= 5");
    assert_fails(add(triples, "shift", NULL, 0), HST_INVALID, "by");
    assert_fails(add(triples, "merge", NULL, 0), HST_INVALID,
                 "it has 3 unbound inputs, but stage 'firsts' gives 1 array");
    assert_ok(add(triples, "split", NULL, 0));
    assert_fails(hst_pipeline_feed_back(triples, 1, 2, 0, &test_error), HST_INVALID,
                 "stage 'split' gives 2 arrays, but stage 'split' takes 1");
}

static void bad_bindings_are_refused_and_change_nothing(void **state)
{
    (void)state;
    counting stream = {.items = 3, .longest = 10, .added = 1};
    HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 0);
    const hst_parameter twice[] = {{"by", .value = 1}, {"by", .value = 2}};
    assert_fails(add(pipeline, "shift", twice, 2), HST_INVALID, "by is bound twice");
    assert_fails(add(pipeline, "shift", NULL, 0), HST_INVALID, "by");
    assert_fails(add(pipeline, "shift", &(hst_parameter){"buy", .value = 1}, 1), HST_INVALID,
                 "buy");
    assert_fails(add(pipeline, "shift", &(hst_parameter){"in", .value = 1}, 1), HST_INVALID, "in");
    assert_fails(add(pipeline, "shift", &(hst_parameter){.name = NULL}, 1), HST_INVALID, "is NULL");
    HST_SCOPED(program) listed = NULL;
    const hst_program_options checked = {.size = sizeof checked, .checks = HST_CHECKS_ALL};
    assert_ok(hst_program_build_file(NULL, STAGES_FILE, &checked, &listed, &test_error));
    assert_fails(
        hst_pipeline_add_stage(pipeline, hst_program_stage_at(listed, 0), NULL, 0, &test_error),
        HST_INVALID, "built for no device");
    assert_ok(add_shift(pipeline, 1));
    assert_ok(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error));
}

static hst_status check_doubled(void *context, int64_t index, const hst_array *arrays, size_t count,
                                hst_error *error)
{
    (void)index, (void)count, (void)error;
    const double *paths = context;
    assert_true(arrays->rank == 2 && arrays->shape[0] == 3 && arrays->shape[1] == 8);
    for (int i = 0; i < 24; i++)
        assert_near(((double *)arrays->data)[i], 2 * paths[i], 0);
    return fail_with(error, HST_CANCELLED, "seen");
}

static void an_elementwise_stage_keeps_the_shape(void **state)
{
    (void)state;
    double paths[24];
    hst_array out = hst_array_matrix(paths, NULL, HST_F64, 3, 8);
    const hst_simulation_options model = {.size = sizeof model, .model = "fgn", .steps = 8};
    const hst_path_options range = {.size = sizeof range, .batch = 3};
    hst_simulation *plan = NULL;
    assert_ok(hst_simulation_create(device, &model, &plan, &test_error));
    assert_ok(hst_simulation_run(plan, 0, 0, &out, NULL, &test_error));
    hst_simulation_free(plan);
    HST_SCOPED(pipeline) pipeline = NULL;
    assert_ok(hst_pipeline_create(device, NULL, &pipeline, &test_error));
    assert_ok(hst_pipeline_add_simulation(pipeline, &model, &range, &test_error));
    assert_ok(add(pipeline, "doubled", NULL, 0));
    assert_fails(hst_pipeline_run(pipeline, check_doubled, paths, &test_error), HST_CANCELLED,
                 "seen");
}

static int build(void **state)
{
    (void)state;
    const hst_program_options options = {.size = sizeof options, .checks = HST_CHECKS_ALL};
    assert_ok(hst_program_build_file(device, STAGES_FILE, &options, &program, &test_error));
    return 0;
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outputs_feed_inputs_in_order_and_stay_on_the_device),
        cmocka_unit_test(a_loop_passes_on_every_so_many_rounds),
        cmocka_unit_test(a_long_loop_takes_constant_memory),
        cmocka_unit_test(a_bound_output_adds_up_over_the_stream),
        cmocka_unit_test(unwritten_elements_are_zero_in_reused_memory),
        cmocka_unit_test(a_failed_check_names_the_stage_the_item_and_the_line),
        cmocka_unit_test(a_failure_in_a_loop_names_the_round),
        cmocka_unit_test(an_item_that_a_stage_refuses_is_named),
        cmocka_unit_test(mismatched_stages_are_refused_when_added),
        cmocka_unit_test(bad_bindings_are_refused_and_change_nothing),
        cmocka_unit_test(an_elementwise_stage_keeps_the_shape),
    };
    int failures = cmocka_run_group_tests(tests, build, NULL);
    hst_program_free(program);
    return failures;
}
