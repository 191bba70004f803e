#include "base/clock.h"
#include "base/text.h"
#include "device/device.h"
#include "harness.h"

#include <string.h>

static void the_description_is_whole(void **state)
{
    (void)state;
    hst_device_info info = describe_device();
    print_message("%s: %s; %s; %s; %d multiprocessors; %lld of %lld bytes free; %lld shared\n",
                  hst_device_name(device), info.model, info.driver, info.compiler,
                  info.multiprocessors, (long long)info.free_bytes, (long long)info.total_bytes,
                  (long long)info.max_shared_bytes);
    const char *kind = hst_device_kind_name(info.kind);
    assert_memory_equal(hst_device_name(device), kind, strlen(kind));
    assert_true(info.model[0] && info.driver[0] && info.compiler[0]);
    assert_true(info.multiprocessors >= 1 && info.max_threads >= 1);
    assert_true(info.max_shared_bytes >= 16384);
    assert_in_range(info.max_buffer_bytes, 1 << 20, info.total_bytes);
    if (info.kind == HST_DEVICE_OPENCL)
        assert_int_equal(info.free_bytes, -1);
    else
        assert_in_range(info.free_bytes, 1, info.total_bytes);
    assert_true(info.has_f64 || info.kind == HST_DEVICE_OPENCL);
    assert_int_equal(info.compute_major > 0, info.kind == HST_DEVICE_CUDA);
    assert_int_equal(hst_device_native(device) == NULL, info.kind == HST_DEVICE_CPU);
}

static void a_device_is_opened_once(void **state)
{
    (void)state;
    hst_device *again = NULL;
    assert_ok(hst_device_open(hst_device_name(device), &again, &test_error));
    assert_ptr_equal(again, device);
    assert_ok(hst_device_open_for(hst_device_name(device), 1, &again, &test_error));
    assert_ptr_equal(again, device);
}

static void the_list_ends_where_it_says(void **state)
{
    (void)state;
    int count = 0;
    assert_ok(hst_device_count(device_kind(), &count, &test_error));
    assert_true(count >= 1);
    if (device_kind() == HST_DEVICE_CPU)
        return;
    char name[32];
    hst_format(name, sizeof name, "%s:%d", hst_device_kind_name(device_kind()), count);
    hst_device *missing = device;
    assert_fails(hst_device_open(name, &missing, &test_error), HST_UNSUPPORTED, name);
    assert_null(missing);
}

static void an_older_callers_struct_is_not_overrun(void **state)
{
    (void)state;
    hst_device_info info = {.size = offsetof(hst_device_info, driver), .driver = "untouched"};
    assert_ok(hst_device_describe(device, &info, &test_error));
    assert_string_equal(info.model, describe_device().model);
    assert_string_equal(info.driver, "untouched");
    info.size = 0;
    assert_fails(hst_device_describe(device, &info, &test_error), HST_INVALID,
                 "sizeof(hst_device_info)");
}

static void events_time_the_work_between_them(void **state)
{
    (void)state;
    HST_SCOPED(stream) stream = new_stream();
    HST_SCOPED(buffer) buffer = new_buffer(1 << 20, stream);
    HST_SCOPED(event) start = new_event();
    HST_SCOPED(event) end = new_event();
    bool done = false;
    assert_ok(hst_event_query(start, &done, &test_error));
    assert_true(done);
    assert_ok(hst_stream_wait_event(stream, start, &test_error));
    double before = hst_clock_seconds();
    assert_ok(hst_event_record(start, stream, &test_error));
    set_bytes(buffer, 1, stream);
    assert_ok(hst_event_record(end, stream, &test_error));
    double seconds = 0;
    assert_ok(hst_event_elapsed(start, end, &seconds, &test_error));
    double outer = hst_clock_seconds() - before;
    print_message("%g s on the device, within %g s on the host\n", seconds, outer);
    /* No memory takes a megabyte in under 50 ns, so this is a test of the unit. */
    assert_true(seconds > 5e-8 && seconds <= outer);
}

static void a_native_stream_can_be_adopted(void **state)
{
    (void)state;
    HST_SCOPED(stream) owner = new_stream();
    hst_stream *adopted = NULL;
    hst_status status = hst_stream_adopt(device, hst_stream_native(owner), &adopted, &test_error);
    if (device_kind() == HST_DEVICE_CPU) {
        assert_fails(status, HST_UNSUPPORTED, "no native streams");
        return;
    }
    assert_ok(status);
    assert_ptr_equal(hst_stream_native(adopted), hst_stream_native(owner));
    HST_SCOPED(buffer) buffer = new_buffer(4096, adopted);
    set_bytes(buffer, 7, adopted);
    hst_stream_free(adopted);
    assert_ok(hst_stream_wait(owner, &test_error));
    assert_bytes(buffer, 7);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_description_is_whole),
        cmocka_unit_test(a_device_is_opened_once),
        cmocka_unit_test(the_list_ends_where_it_says),
        cmocka_unit_test(an_older_callers_struct_is_not_overrun),
        cmocka_unit_test(events_time_the_work_between_them),
        cmocka_unit_test(a_native_stream_can_be_adopted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
