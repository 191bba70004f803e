/* Failures and cancels: what they say, what still arrives, and what is left behind. */
#include "base/thread.h"
#include "counting.h"
#include "support/device.h"

#include <sched.h>

typedef enum failure {
    NONE,
    SOURCE_FAILS,
    SOURCE_FAILS_SILENTLY,
    SOURCE_GIVES_NOTHING,
    SOURCE_GIVES_NO_SHAPE,
    SOURCE_GIVES_EMPTY,
    SOURCE_GIVES_TOO_MUCH,
    SOURCE_ASKS_TWICE,
    SOURCE_NAMES_NO_PORT,
    SINK_FAILS,
    SINK_AND_LATER_SOURCE_FAIL,
    SINK_FAILS_WHILE_SOURCE_WAITS,
    SINK_CANCELS,
    SINK_RUNS_AGAIN,
} failure;

enum { AT = 11 };

typedef struct script {
    counting stream;
    failure what;
    hst_pipeline *pipeline;
} script;

static hst_status source(void *context, int64_t index, hst_item *item, hst_error *error)
{
    script *play = context;
    void *data = NULL;
    if (play->what == SINK_AND_LATER_SOURCE_FAIL && index == AT + 2) {
        play->stream.made = index + 1;
        return fail_with(error, HST_IO_ERROR, "the tape broke");
    }
    if (play->what == SINK_FAILS_WHILE_SOURCE_WAITS && index == AT + 2) {
        play->stream.made = index + 1;
        while (!hst_item_is_cancelled(item))
            sched_yield();
        return HST_CANCELLED;
    }
    switch (index == AT ? play->what : NONE) {
    case SOURCE_FAILS:
        return fail_with(error, HST_IO_ERROR, "the tape broke");
    case SOURCE_FAILS_SILENTLY:
        return HST_IO_ERROR;
    case SOURCE_GIVES_NOTHING:
        return HST_OK;
    case SOURCE_GIVES_NO_SHAPE:
        return hst_item_array(item, 0, NULL, &data, error);
    case SOURCE_GIVES_EMPTY:
        return hst_item_array(item, 0, (int64_t[]){0}, &data, error);
    case SOURCE_GIVES_TOO_MUCH:
        return hst_item_array(item, 0, (int64_t[]){INT64_MAX}, &data, error);
    case SOURCE_ASKS_TWICE:
        hst_item_array(item, 0, (int64_t[]){1}, &data, error);
        return hst_item_array(item, 0, (int64_t[]){1}, &data, error);
    case SOURCE_NAMES_NO_PORT:
        return hst_item_array(item, 1, (int64_t[]){1}, &data, error);
    default:
        return counting_source(&play->stream, index, item, error);
    }
}

static hst_status sink(void *context, int64_t index, const hst_array *arrays, size_t count,
                       hst_error *error)
{
    script *play = context;
    bool lets_source_lead =
        play->what == SINK_AND_LATER_SOURCE_FAIL || play->what == SINK_FAILS_WHILE_SOURCE_WAITS;
    if (index == AT && lets_source_lead)
        assert_true(wait_until(&play->stream.made, AT + 3));
    if (index == AT && (play->what == SINK_FAILS || lets_source_lead))
        return fail_with(error, HST_IO_ERROR, "the disk is full");
    if (index == AT && play->what == SINK_RUNS_AGAIN)
        return hst_pipeline_run(play->pipeline, sink, context, error);
    if (index == AT - 1 && play->what == SINK_CANCELS)
        hst_pipeline_cancel(play->pipeline);
    return counting_sink(&play->stream, index, arrays, count, error);
}

static void add_identity(hst_pipeline *pipeline)
{
    hst_diff_options options = {.size = sizeof options, .d = 0.5, .window = 1};
    assert_ok(hst_pipeline_add_diff(pipeline, &options, HST_SPAN_SERIES, &test_error));
}

static int64_t bytes_in_use(void)
{
    return memory_now(HST_MEMORY_DEVICE).used_bytes + memory_now(HST_MEMORY_PINNED).used_bytes;
}

static void each_failure_is_named_and_earlier_items_arrive(void **state)
{
    (void)state;
    static const struct {
        failure what;
        hst_status status;
        const char *message;
    } cases[] = {
        {SOURCE_FAILS, HST_IO_ERROR, "source, item 11: the tape broke"},
        {SOURCE_FAILS_SILENTLY, HST_IO_ERROR, "source, item 11: I/O error"},
        {SOURCE_GIVES_NOTHING, HST_INVALID, "source, item 11: port 0 was given no array"},
        {SOURCE_GIVES_NO_SHAPE, HST_INVALID, "port 0 is f64[?], so its array needs a shape"},
        {SOURCE_GIVES_EMPTY, HST_INVALID, "has the length 0"},
        {SOURCE_GIVES_TOO_MUCH, HST_INVALID, "overflows"},
        {SOURCE_ASKS_TWICE, HST_INVALID, "already has its array"},
        {SOURCE_NAMES_NO_PORT, HST_INVALID, "there is no port 1"},
        {SINK_FAILS, HST_IO_ERROR, "sink, item 11: the disk is full"},
        {SINK_AND_LATER_SOURCE_FAIL, HST_IO_ERROR, "sink, item 11: the disk is full"},
        {SINK_FAILS_WHILE_SOURCE_WAITS, HST_IO_ERROR, "sink, item 11: the disk is full"},
        {SINK_CANCELS, HST_CANCELLED, ", item 11: cancelled"},
        {SINK_RUNS_AGAIN, HST_INVALID, "sink, item 11: the pipeline is running"},
    };
    script play = {.stream = {.longest = 3000}};
    HST_SCOPED(pipeline) pipeline = play.pipeline = pipeline_from(source, &play, 0);
    add_identity(pipeline);
    int64_t held = bytes_in_use();
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        play.what = cases[i].what;
        play.stream.items = 0;
        play.stream.made = 0;
        play.stream.taken = 0;
        assert_fails(hst_pipeline_run(pipeline, sink, &play, &test_error), cases[i].status,
                     cases[i].message);
        assert_int_equal(play.stream.taken, AT);
        assert_int_equal(bytes_in_use(), held);

        play.what = NONE;
        play.stream.items = 20;
        play.stream.taken = 0;
        assert_ok(hst_pipeline_run(pipeline, sink, &play, &test_error));
        assert_int_equal(play.stream.taken, 20);
    }
}

static void a_cancel_before_the_run_stops_that_run_alone(void **state)
{
    (void)state;
    counting stream = {.items = 3, .longest = 10};
    HST_SCOPED(pipeline) pipeline = pipeline_from(counting_source, &stream, 0);
    hst_pipeline_cancel(pipeline);
    assert_fails(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error), HST_CANCELLED,
                 "source, item 0: cancelled");
    assert_int_equal(stream.made, 0);
    assert_ok(hst_pipeline_run(pipeline, counting_sink, &stream, &test_error));
}

static hst_status count_results(void *context, int64_t index, const hst_array *arrays, size_t count,
                                hst_error *error)
{
    (void)arrays, (void)count, (void)error;
    ((script *)context)->stream.taken = index + 1;
    return HST_OK;
}

static void *cancel_soon(void *context)
{
    script *play = context;
    wait_until(&play->stream.taken, 3);
    hst_pipeline_cancel(play->pipeline);
    return NULL;
}

static void another_thread_cancels_an_endless_loop(void **state)
{
    (void)state;
    for (int depth = 1; depth <= 10; depth++) {
        script play = {.stream = {.longest = 1}};
        HST_SCOPED(pipeline) pipeline = play.pipeline = pipeline_from(source, &play, depth);
        add_identity(pipeline);
        assert_ok(hst_pipeline_feed_back(pipeline, 1, INT64_MAX, 50, &test_error));
        hst_thread thread;
        assert_true(hst_thread_start(&thread, cancel_soon, &play));
        hst_status status = hst_pipeline_run(pipeline, count_results, &play, &test_error);
        hst_thread_join(thread);
        assert_fails(status, HST_CANCELLED, ", item 0, round ");
    }
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_failure_is_named_and_earlier_items_arrive),
        cmocka_unit_test(a_cancel_before_the_run_stops_that_run_alone),
        cmocka_unit_test(another_thread_cancels_an_endless_loop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
