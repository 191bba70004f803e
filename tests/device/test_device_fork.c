#include "base/thread.h"
#include "harness.h"

#include <stdatomic.h>
#include <string.h>

static hst_stream *stream;
static hst_buffer *buffer;
static hst_event *event;
static atomic_bool is_stopping;

static bool is_refused(hst_status status)
{
    return status == HST_UNSUPPORTED && strstr(test_error.message, "after fork");
}

static bool old_handles_are_refused(void)
{
    bool refused = is_refused(hst_stream_wait(stream, &test_error)) &&
                   is_refused(hst_event_wait(event, &test_error)) &&
                   is_refused(hst_buffer_fill(buffer, 0, 1, "", 1, stream, &test_error));
    hst_event_free(event);
    hst_buffer_free(buffer);
    hst_stream_free(stream);
    return refused;
}

static bool cpu_works(void)
{
    hst_device *cpu = NULL;
    return hst_device_open("cpu", &cpu, &test_error) == HST_OK &&
           check_round_trip(cpu, 512, 1, NULL) == HST_OK &&
           hst_memory_trim(cpu, &test_error) == HST_OK;
}

static bool gpu_is_refused(void)
{
    hst_device *again = NULL;
    hst_buffer *none = NULL;
    char byte = 0;
    return is_refused(hst_device_open(hst_device_name(device), &again, &test_error)) &&
           is_refused(hst_buffer_create(device, 512, NULL, &none, &test_error)) &&
           is_refused(hst_buffer_read(buffer, 0, &byte, 1, NULL, &test_error));
}

static bool use_in_child(void)
{
    return (device_kind() == HST_DEVICE_CPU || gpu_is_refused()) && old_handles_are_refused() &&
           cpu_works();
}

static void a_child_gets_errors_for_what_it_cannot_use(void **state)
{
    (void)state;
    stream = new_stream();
    event = new_event();
    buffer = new_buffer(512, stream);
    set_bytes(buffer, 1, stream);
    assert_ok(hst_event_record(event, stream, &test_error));
    assert_child_succeeds(start_child(use_in_child));
    assert_ok(hst_stream_wait(stream, &test_error));
    assert_bytes(buffer, 1);
    hst_event_free(event);
    hst_buffer_free(buffer);
    hst_stream_free(stream);
}

static void *allocate_without_end(void *context)
{
    while (!atomic_load(&is_stopping)) {
        HST_SCOPED(buffer) passing = NULL;
        hst_buffer_create(context, 512, NULL, &passing, NULL);
    }
    return NULL;
}

static void a_fork_never_catches_the_allocator_locked(void **state)
{
    (void)state;
    if (device_kind() != HST_DEVICE_CPU)
        skip();
    /* With blocks cached, the thread stays out of a sanitizer's malloc, which is not safe to fork.
     */
    hst_buffer_free(new_buffer(512, NULL));
    hst_thread thread;
    assert_true(hst_thread_start(&thread, allocate_without_end, device));
    for (int i = 0; i < 50; i++)
        assert_child_succeeds(start_child(cpu_works));
    atomic_store(&is_stopping, true);
    hst_thread_join(thread);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_gets_errors_for_what_it_cannot_use),
        cmocka_unit_test(a_fork_never_catches_the_allocator_locked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
