/* Order, overlap, memory and the report. */
#include "counting.h"
#include "support/device.h"

#include <string.h>
#include <unistd.h>

/* Differencing by one weight changes nothing. */
static void add_identity(hst_pipeline *pipeline)
{
    hst_diff_options options = {.size = sizeof options, .d = 0.5, .window = 1};
    assert_ok(hst_pipeline_add_diff(pipeline, &options, HST_SPAN_SERIES, &test_error));
}

static void items_of_every_size_arrive_in_order(void **state)
{
    (void)state;
    const int depths[] = {1, 2, 0, HST_MAX_DEPTH};
    for (int i = 0; i < 8; i++) {
        counting stream = {.items = 150, .longest = 5000};
        HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, depths[i % 4]);
        for (int steps = 0; steps < i / 4 * 2; steps++)
            add_identity(pipeline);
        assert_ok(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error));
        assert_int_equal(stream.taken, 150);
        assert_in_range(stream.max_in_flight, 1, depths[i % 4] ? depths[i % 4] : 5);
    }
}

static hst_status no_items(void *context, int64_t index, hst_item *item, hst_error *error)
{
    (void)context, (void)index, (void)error;
    hst_item_end(item);
    return HST_OK;
}

static void an_empty_stream_is_no_failure(void **state)
{
    (void)state;
    counting stream = {.longest = 1};
    HST_SCOPED(pipeline) pipeline = pipeline_from(no_items, NULL, 0);
    assert_ok(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error));
    assert_int_equal(stream.taken, 0);
    assert_null(hst_pipeline_part_at(pipeline, 0));
}

static hst_status patient_sink(void *context, int64_t index, const hst_array *arrays, size_t count,
                               hst_error *error)
{
    counting *stream = context;
    if (!wait_until(&stream->made, index + 4 < stream->items ? index + 4 : stream->items))
        return fail_with(error, HST_INVALID, "the source did not run ahead");
    return counting_sink(context, index, arrays, count, error);
}

static void the_source_runs_ahead_by_the_depth_and_no_further(void **state)
{
    (void)state;
    counting stream = {.items = 30, .longest = 100};
    HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 4);
    add_identity(pipeline);
    assert_ok(hst_pipeline_run(pipeline, patient_sink, &stream, &test_error));
    assert_int_equal(stream.max_in_flight, 4);
}

static hst_status patient_source(void *context, int64_t index, hst_item *item, hst_error *error)
{
    counting *stream = context;
    if (!wait_until(&stream->taken, index))
        return fail_with(error, HST_INVALID, "an item was held back");
    return counting_source(context, index, item, error);
}

static void an_item_does_not_wait_for_the_next(void **state)
{
    (void)state;
    counting stream = {.items = 10, .longest = 100};
    HST_SCOPED(pipeline) pipeline = pipeline_from(patient_source, &stream, 0);
    add_identity(pipeline);
    assert_ok(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error));
    assert_int_equal(stream.taken, 10);
}

static void memory_does_not_grow_with_the_stream(void **state)
{
    (void)state;
    assert_ok(hst_memory_trim(device, &test_error));
    const hst_memory_info before[] = {memory_now(HST_MEMORY_DEVICE), memory_now(HST_MEMORY_PINNED)};
    counting stream = {.items = 3000, .longest = 4096};
    hst_pipeline *pipeline = pipeline_from(counting_source, &stream, 3);
    add_identity(pipeline);
    assert_ok(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error));
    hst_pipeline_free(pipeline);
    /* The stream comes to 1500 of its largest item. */
    const int64_t largest = 4096 * sizeof(double);
    for (int kind = HST_MEMORY_DEVICE; kind <= HST_MEMORY_PINNED; kind++) {
        hst_memory_info after = memory_now(kind);
        assert_int_equal(after.used_bytes, before[kind].used_bytes);
        assert_in_range(after.cached_bytes, 1, 32 * largest);
        assert_in_range(after.driver_allocations - before[kind].driver_allocations, 1, 100);
    }
}

static hst_status slow_sink(void *context, int64_t index, const hst_array *arrays, size_t count,
                            hst_error *error)
{
    usleep(5000);
    return counting_sink(context, index, arrays, count, error);
}

static void the_report_accounts_for_each_part(void **state)
{
    (void)state;
    counting stream = {.items = 8, .longest = 1000};
    int64_t bytes = 0;
    for (int64_t i = 0; i < stream.items; i++)
        bytes += counting_length(&stream, i) * (int64_t)sizeof(double);
    HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 0);
    add_identity(pipeline);
    assert_string_equal(hst_pipeline_report(pipeline), "");
    for (int run = 0; run < 2; run++) {
        stream.taken = 0;
        assert_ok(hst_pipeline_run(pipeline, slow_sink, &stream, &test_error));
    }
    const char *const names[] = {"source", "differencing", "sink", "upload", "download"};
    size_t count = hst_device_native(device) ? 5 : 3;
    for (size_t i = 0; i < count; i++) {
        const hst_part_time *part = part_named(pipeline, names[i]);
        assert_int_equal(part->calls, 8);
        assert_int_equal(part->bytes, bytes);
        assert_true(part->seconds > 0 && part->seconds <= hst_pipeline_seconds(pipeline));
        assert_non_null(strstr(hst_pipeline_report(pipeline), names[i]));
    }
    assert_null(hst_pipeline_part_at(pipeline, count));
    assert_true(part_named(pipeline, "sink")->seconds >= 8 * 0.005);
}

static void bad_set_ups_are_refused(void **state)
{
    (void)state;
    hst_error *e = &test_error;
    HST_SCOPED(pipeline) pipeline = NULL;
    hst_pipeline_options deep = {sizeof deep, HST_MAX_DEPTH + 1};
    assert_fails(hst_pipeline_create(device, &deep, &pipeline, e), HST_INVALID, "depth is 65");
    assert_fails(hst_pipeline_create(NULL, NULL, &pipeline, e), HST_INVALID, "device");
    assert_ok(hst_pipeline_create(device, NULL, &pipeline, e));
    assert_fails(hst_pipeline_run(pipeline, counting_sink, NULL, e), HST_INVALID, "no source");
    const hst_port ports[] = {{HST_F64, 0, {0}}, {HST_F64, 1, {-1}}, {(hst_dtype)99, 1, {0}}};
    const char *const words[] = {"rank 0", "negative length -1", "unknown type 99"};
    for (int i = 0; i < 3; i++)
        assert_fails(hst_pipeline_add_source(pipeline, no_items, NULL, &ports[i], 1, e),
                     HST_INVALID, words[i]);
    assert_fails(hst_pipeline_add_source(pipeline, NULL, NULL, &any_row, 1, e), HST_INVALID,
                 "source is NULL");
    assert_ok(hst_pipeline_add_source(pipeline, no_items, NULL, &any_row, 1, e));
    assert_fails(hst_pipeline_add_source(pipeline, no_items, NULL, &any_row, 1, e), HST_INVALID,
                 "already has a source");
    assert_fails(hst_pipeline_run(pipeline, NULL, NULL, e), HST_INVALID, "sink is NULL");
    assert_fails(hst_pipeline_feed_back(pipeline, 1, 2, 0, e), HST_INVALID,
                 "1 of the pipeline's 0");
    add_identity(pipeline);
    assert_fails(hst_pipeline_feed_back(pipeline, 1, 0, 0, e), HST_INVALID, "rounds is 0");
    assert_fails(hst_pipeline_feed_back(pipeline, 1, 2, -1, e), HST_INVALID, "every is -1");
    assert_ok(hst_pipeline_feed_back(pipeline, 1, 2, 0, e));
    assert_fails(hst_pipeline_feed_back(pipeline, 1, 2, 0, e), HST_INVALID, "already in one");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(items_of_every_size_arrive_in_order),
        cmocka_unit_test(an_empty_stream_is_no_failure),
        cmocka_unit_test(the_source_runs_ahead_by_the_depth_and_no_further),
        cmocka_unit_test(an_item_does_not_wait_for_the_next),
        cmocka_unit_test(memory_does_not_grow_with_the_stream),
        cmocka_unit_test(the_report_accounts_for_each_part),
        cmocka_unit_test(bad_set_ups_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
