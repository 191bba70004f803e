/* What may and may not happen while a stream is held back. */
#include "gate.h"
#include "harness.h"

#include <stdlib.h>
#include <string.h>

enum { SIZE = 1 << 16, SPARES = 4 };

/* Leaves idle blocks in the cache, since a driver may wait for every stream before it allocates, or
 * loads its fill kernel. A block freed later is the newest, and so the first to be considered. */
static void stock_cache(void)
{
    assert_ok(hst_memory_trim(device, &test_error));
    hst_buffer *spares[2][SPARES];
    for (int i = 0; i < SPARES; i++) {
        spares[0][i] = new_buffer(SIZE, NULL);
        spares[1][i] = new_pinned(SIZE);
        set_bytes(spares[0][i], 0, NULL);
    }
    for (int i = 0; i < SPARES; i++) {
        hst_buffer_free(spares[0][i]);
        hst_buffer_free(spares[1][i]);
    }
}

static bool is_done(hst_event *event)
{
    bool done = false;
    assert_ok(hst_event_query(event, &done, &test_error));
    return done;
}

static void wait_for(hst_stream *stream)
{
    assert_ok(hst_stream_wait(stream, &test_error));
}

static void copy(hst_buffer *to, hst_buffer *from, hst_stream *stream)
{
    assert_ok(hst_buffer_copy(to, 0, from, 0, hst_buffer_size(to), stream, &test_error));
}

/* Whether the block comes out of the cache, before the cache runs dry. */
static bool is_handed_out(const void *data, hst_stream *stream, bool pinned, int tries)
{
    hst_buffer *taken[SPARES];
    bool found = false;
    for (int i = 0; i < tries; i++) {
        taken[i] = pinned ? new_pinned(SIZE) : new_buffer(SIZE, stream);
        found = found || hst_buffer_data(taken[i]) == data;
    }
    for (int i = 0; i < tries; i++)
        hst_buffer_free(taken[i]);
    return found;
}

static void calls_return_before_their_work_runs(void **state)
{
    (void)state;
    HST_SCOPED(stream) stream = new_stream();
    HST_SCOPED(event) event = new_event();
    HST_SCOPED(buffer) buffer = new_buffer(SIZE, stream);
    HST_SCOPED(buffer) pinned = new_pinned(SIZE);
    set_bytes(buffer, 0, NULL);
    set_bytes(pinned, 0, NULL);
    gate_shut(stream);
    set_bytes(buffer, 1, stream);
    copy(pinned, buffer, stream);
    assert_ok(hst_event_record(event, stream, &test_error));
    assert_false(is_done(event));
    assert_int_equal(*(char *)hst_buffer_data(pinned), 0);
    gate_open();
    assert_ok(hst_event_wait(event, &test_error));
    assert_true(is_done(event));
    assert_bytes(pinned, 1);
}

static void a_stream_waits_for_an_event_even_once_it_is_freed(void **state)
{
    (void)state;
    HST_SCOPED(stream) first = new_stream();
    HST_SCOPED(stream) second = new_stream();
    HST_SCOPED(buffer) source = new_buffer(SIZE, NULL);
    HST_SCOPED(buffer) target = new_buffer(SIZE, NULL);
    set_bytes(source, 0, NULL);
    hst_event *event = new_event();
    gate_shut(first);
    set_bytes(source, 2, first);
    assert_ok(hst_event_record(event, first, &test_error));
    assert_ok(hst_stream_wait_event(second, event, &test_error));
    hst_event_free(event);
    copy(target, source, second);
    gate_open_soon();
    wait_for(second);
    gate_open();
    assert_bytes(target, 2);
}

static void a_busy_block_goes_only_to_its_own_stream(void **state)
{
    (void)state;
    stock_cache();
    HST_SCOPED(stream) first = new_stream();
    HST_SCOPED(stream) second = new_stream();
    hst_buffer *early = new_buffer(SIZE, first);
    const void *data = hst_buffer_data(early);
    gate_shut(first);
    set_bytes(early, 1, first);
    hst_buffer_free(early);
    HST_SCOPED(buffer) other = new_buffer(SIZE, second);
    HST_SCOPED(buffer) plain = new_buffer(SIZE, NULL);
    HST_SCOPED(buffer) same = new_buffer(SIZE, first);
    set_bytes(other, 2, second);
    wait_for(second);
    gate_open();
    wait_for(first);
    assert_bytes(other, 2);
    assert_ptr_not_equal(hst_buffer_data(plain), data);
    assert_ptr_equal(hst_buffer_data(same), data);
}

static void a_block_is_held_for_every_stream_that_used_it(void **state)
{
    (void)state;
    stock_cache();
    HST_SCOPED(stream) home = new_stream();
    HST_SCOPED(stream) guest = new_stream();
    hst_buffer *buffer = new_buffer(SIZE, home);
    const void *data = hst_buffer_data(buffer);
    gate_shut(guest);
    set_bytes(buffer, 1, guest);
    hst_buffer_free(buffer);
    assert_false(is_handed_out(data, home, false, SPARES - 1));
    gate_open();
    wait_for(guest);
    assert_true(is_handed_out(data, home, false, SPARES));
}

static void a_reused_block_orders_other_streams_after_its_last_owner(void **state)
{
    (void)state;
    stock_cache();
    HST_SCOPED(stream) first = new_stream();
    HST_SCOPED(stream) second = new_stream();
    hst_buffer *early = new_buffer(SIZE, first);
    const void *data = hst_buffer_data(early);
    gate_shut(first);
    set_bytes(early, 1, first);
    hst_buffer_free(early);
    HST_SCOPED(buffer) late = new_buffer(SIZE, first);
    assert_ptr_equal(hst_buffer_data(late), data);
    set_bytes(late, 2, second);
    gate_open_soon();
    wait_for(second);
    gate_open();
    wait_for(first);
    assert_bytes(late, 2);
}

static void pinned_memory_is_held_even_when_passed_by_address(void **state)
{
    (void)state;
    stock_cache();
    HST_SCOPED(stream) stream = new_stream();
    HST_SCOPED(buffer) target = new_buffer(SIZE / 2, stream);
    hst_buffer *pinned = new_pinned(SIZE);
    char *data = hst_buffer_data(pinned);
    memset(data, 3, SIZE);
    gate_shut(stream);
    assert_ok(hst_buffer_write(target, 0, data + SIZE / 2, SIZE / 2, stream, &test_error));
    hst_buffer_free(pinned);
    assert_false(is_handed_out(data, NULL, true, SPARES - 1));
    gate_open();
    wait_for(stream);
    assert_bytes(target, 3);
    assert_true(is_handed_out(data, NULL, true, SPARES));
}

static void a_block_comes_free_though_its_stream_is_never_idle(void **state)
{
    (void)state;
    stock_cache();
    HST_SCOPED(stream) home = new_stream();
    HST_SCOPED(stream) guest = new_stream();
    hst_buffer *buffer = new_buffer(SIZE, home);
    HST_SCOPED(event) event = new_event();
    const void *data = hst_buffer_data(buffer);
    set_bytes(buffer, 1, guest);
    hst_buffer_free(buffer);
    assert_ok(hst_event_record(event, guest, &test_error));
    gate_shut(guest);
    assert_ok(hst_event_wait(event, &test_error));
    assert_true(is_handed_out(data, home, false, SPARES));
    gate_open();
}

static void a_block_outlasts_the_wrapper_of_its_stream(void **state)
{
    (void)state;
    if (device_kind() == HST_DEVICE_CPU)
        skip();
    stock_cache();
    HST_SCOPED(stream) owner = new_stream();
    hst_stream *adopted = NULL;
    assert_ok(hst_stream_adopt(device, hst_stream_native(owner), &adopted, &test_error));
    hst_buffer *buffer = new_buffer(SIZE, adopted);
    const void *data = hst_buffer_data(buffer);
    gate_shut(owner);
    set_bytes(buffer, 1, adopted);
    hst_stream_free(adopted);
    hst_buffer_free(buffer);
    assert_false(is_handed_out(data, NULL, false, SPARES - 1));
    gate_open();
    wait_for(owner);
    assert_true(is_handed_out(data, NULL, false, SPARES));
}

static void trim_waits_for_queued_work(void **state)
{
    (void)state;
    stock_cache();
    HST_SCOPED(stream) stream = new_stream();
    HST_SCOPED(event) event = new_event();
    HST_SCOPED(buffer) target = new_buffer(SIZE, stream);
    hst_buffer *source = new_buffer(SIZE, stream);
    gate_shut(stream);
    set_bytes(source, 4, stream);
    copy(target, source, stream);
    assert_ok(hst_event_record(event, stream, &test_error));
    hst_buffer_free(source);
    gate_open_soon();
    assert_ok(hst_memory_trim(device, &test_error));
    assert_true(is_done(event));
    gate_open();
    assert_int_equal(describe_memory(HST_MEMORY_DEVICE).cached_bytes, 0);
    assert_bytes(target, 4);
}

static void a_queued_launch_keeps_its_module_and_its_values(void **state)
{
    (void)state;
    HST_SCOPED(stream) stream = new_stream();
    HST_SCOPED(buffer) buffer = new_buffer(3 * sizeof(int), stream);
    int values[3] = {1, 2, 3};
    int count = 3;
    assert_ok(hst_buffer_write(buffer, 0, values, sizeof values, NULL, &test_error));
    hst_module *module = new_module(NULL);
    hst_kernel *reverse = kernel_of(module, "reverse");
    const hst_argument arguments[] = {{.buffer = buffer}, {.value = &count, .size = sizeof count}};
    const hst_launch launch = {.shared_bytes = sizeof values};
    assert_ok(hst_kernel_launch(reverse, &launch, arguments, 2, NULL, &test_error));
    gate_shut(stream);
    count = 2;
    assert_ok(hst_kernel_launch(reverse, &launch, arguments, 2, stream, &test_error));
    count = 0;
    gate_open_soon();
    hst_module_free(module);
    wait_for(stream);
    gate_open();
    assert_ok(hst_buffer_read(buffer, 0, values, sizeof values, NULL, &test_error));
    assert_memory_equal(values, ((int[]){2, 3, 1}), sizeof values);
}

/* A download that is queued after many uploads, and starts after the first of them, ends before the
 * last. How much the overlap gains is the benchmark's to show. */
static void copies_in_opposite_directions_overlap(void **state)
{
    (void)state;
    enum { BYTES = 16 << 20, UPLOADS = 100 };
    HST_SCOPED(stream) up = new_stream();
    HST_SCOPED(stream) down = new_stream();
    HST_SCOPED(buffer) sent = new_pinned(BYTES);
    HST_SCOPED(buffer) received = new_pinned(BYTES);
    HST_SCOPED(buffer) target = new_buffer(BYTES, up);
    HST_SCOPED(buffer) source = new_buffer(BYTES, down);
    HST_SCOPED(event) started = new_event();
    HST_SCOPED(event) uploaded = new_event();
    HST_SCOPED(event) downloaded = new_event();
    set_bytes(sent, 5, NULL);
    set_bytes(received, 0, NULL);
    set_bytes(source, 6, NULL);
    gate_shut(up);
    copy(target, sent, up);
    assert_ok(hst_event_record(started, up, &test_error));
    for (int i = 1; i < UPLOADS; i++)
        copy(target, sent, up);
    assert_ok(hst_event_record(uploaded, up, &test_error));
    assert_ok(hst_stream_wait_event(down, started, &test_error));
    copy(received, source, down);
    assert_ok(hst_event_record(downloaded, down, &test_error));
    gate_open();
    double upload = 0;
    double download = 0;
    assert_ok(hst_event_elapsed(started, uploaded, &upload, &test_error));
    assert_ok(hst_event_elapsed(started, downloaded, &download, &test_error));
    print_message("the download ended %g s into %g s of uploads\n", download, upload);
    assert_true(download > 0 && download < upload);
    assert_bytes(target, 5);
    assert_bytes(received, 6);
}

static void pass_through_the_host(void *host)
{
    HST_SCOPED(stream) stream = new_stream();
    HST_SCOPED(buffer) from = new_buffer(64, stream);
    HST_SCOPED(buffer) to = new_buffer(64, stream);
    memset(host, 0, 64);
    set_bytes(from, 9, NULL);
    gate_shut(stream);
    gate_open_soon();
    assert_ok(hst_buffer_read(from, 0, host, 64, stream, &test_error));
    assert_ok(hst_buffer_write(to, 0, host, 64, stream, &test_error));
    wait_for(stream);
    gate_open();
    assert_bytes(to, 9);
}

/* A driver may copy a small upload aside as soon as it is queued. */
static void an_upload_sees_the_download_before_it(void **state)
{
    (void)state;
    char ordinary[64];
    HST_SCOPED(buffer) pinned = new_pinned(sizeof ordinary);
    pass_through_the_host(ordinary);
    pass_through_the_host(hst_buffer_data(pinned));
}

int main(int argc, char **argv)
{
    unsetenv("HURSTLE_EXACT_BUFFERS");
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(calls_return_before_their_work_runs),
        cmocka_unit_test(a_stream_waits_for_an_event_even_once_it_is_freed),
        cmocka_unit_test(a_busy_block_goes_only_to_its_own_stream),
        cmocka_unit_test(a_block_is_held_for_every_stream_that_used_it),
        cmocka_unit_test(a_reused_block_orders_other_streams_after_its_last_owner),
        cmocka_unit_test(pinned_memory_is_held_even_when_passed_by_address),
        cmocka_unit_test(a_block_comes_free_though_its_stream_is_never_idle),
        cmocka_unit_test(a_block_outlasts_the_wrapper_of_its_stream),
        cmocka_unit_test(trim_waits_for_queued_work),
        cmocka_unit_test(a_queued_launch_keeps_its_module_and_its_values),
        cmocka_unit_test(an_upload_sees_the_download_before_it),
        cmocka_unit_test(copies_in_opposite_directions_overlap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
