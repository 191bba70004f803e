#include "harness.h"

#include <string.h>

enum { SIZE = 4096 };

static hst_buffer *new_of_kind(int is_pinned)
{
    return is_pinned ? new_pinned(SIZE) : new_buffer(SIZE, NULL);
}

static void assert_holds(hst_buffer *buffer, const unsigned char expected[SIZE])
{
    unsigned char found[SIZE];
    assert_ok(hst_buffer_read(buffer, 0, found, SIZE, NULL, &test_error));
    assert_memory_equal(found, expected, SIZE);
}

static void bytes_come_back_at_every_size(void **state)
{
    (void)state;
    HST_SCOPED(stream) stream = new_stream();
    const int64_t sizes[] = {0, 1, 511, 512, 513, 10007, (4 << 20) - 1, (4 << 20) + 1};
    for (int i = 0; i < (int)(sizeof sizes / sizeof *sizes); i++) {
        assert_ok(check_round_trip(device, sizes[i], i, NULL));
        assert_ok(check_round_trip(device, sizes[i], i + 100, stream));
    }
}

static void a_buffer_knows_itself(void **state)
{
    (void)state;
    HST_SCOPED(buffer) buffer = new_buffer(1000, NULL);
    HST_SCOPED(buffer) pinned = new_pinned(10);
    assert_int_equal(hst_buffer_size(buffer), 1000);
    assert_ptr_equal(hst_buffer_device(buffer), device);
    assert_ptr_equal(hst_buffer_device(pinned), device);
    assert_ptr_equal(hst_buffer_matrix(buffer, HST_F32, 10, 25).device, device);
    assert_null(hst_buffer_matrix(pinned, HST_U8, 1, 10).device);
    /* A GPU's driver chooses the alignment, which must suit every type of element. */
    assert_int_equal(
        (uintptr_t)hst_buffer_data(pinned) % (device_kind() == HST_DEVICE_CPU ? 64 : 8), 0);
    memset(hst_buffer_data(pinned), 9, 10);
    assert_bytes(pinned, 9);
}

static void copies_touch_only_their_range(void **state)
{
    (void)state;
    unsigned char source[SIZE];
    for (int i = 0; i < SIZE; i++)
        source[i] = (unsigned char)(i % 251);
    for (int kinds = 0; kinds < 4; kinds++) {
        HST_SCOPED(buffer) to = new_of_kind(kinds & 1);
        HST_SCOPED(buffer) from = new_of_kind(kinds & 2);
        unsigned char expected[SIZE];
        memset(expected, 255, SIZE);
        set_bytes(to, 255, NULL);
        assert_ok(hst_buffer_write(from, 0, source, SIZE, NULL, &test_error));
        assert_ok(hst_buffer_copy(to, 13, from, 7, 1001, NULL, &test_error));
        memcpy(expected + 13, source + 7, 1001);
        assert_ok(hst_buffer_write(to, SIZE - 3, source, 3, NULL, &test_error));
        memcpy(expected + SIZE - 3, source, 3);
        assert_ok(hst_buffer_copy(to, 2000, to, 13, 100, NULL, &test_error));
        memcpy(expected + 2000, expected + 13, 100);
        assert_holds(to, expected);
        unsigned char piece[4] = {0};
        assert_ok(hst_buffer_read(from, 21, piece + 1, 2, NULL, &test_error));
        assert_memory_equal(piece, "\0\25\26\0", 4);
    }
}

static void fills_repeat_every_size_of_pattern(void **state)
{
    (void)state;
    const unsigned char pattern[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    const int64_t counts[] = {0, 1, 2, 3, 127, 128, 509};
    for (int is_pinned = 0; is_pinned < 2; is_pinned++) {
        HST_SCOPED(buffer) buffer = new_of_kind(is_pinned);
        for (int64_t size = 1; size <= 8; size *= 2) {
            for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
                unsigned char expected[SIZE];
                memset(expected, 255, SIZE);
                for (int64_t k = 0; k < counts[i] * size; k++)
                    expected[size + k] = pattern[k % size];
                set_bytes(buffer, 255, NULL);
                assert_ok(hst_buffer_fill(buffer, size, counts[i] * size, pattern, (size_t)size,
                                          NULL, &test_error));
                assert_holds(buffer, expected);
            }
        }
    }
}

static void ranges_outside_a_buffer_are_refused(void **state)
{
    (void)state;
    HST_SCOPED(buffer) buffer = new_buffer(100, NULL);
    HST_SCOPED(buffer) other = new_buffer(200, NULL);
    set_bytes(buffer, 5, NULL);
    char host[200] = {0};
    const int64_t ranges[][2] = {
        {0, 101}, {100, 1}, {101, 0}, {-1, 1}, {0, -1}, {1, INT64_MAX}, {INT64_MAX, INT64_MAX}};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        int64_t offset = ranges[i][0];
        int64_t bytes = ranges[i][1];
        const char *words = "outside a buffer of";
        assert_fails(hst_buffer_write(buffer, offset, host, bytes, NULL, &test_error), HST_INVALID,
                     words);
        assert_fails(hst_buffer_read(buffer, offset, host, bytes, NULL, &test_error), HST_INVALID,
                     words);
        assert_fails(hst_buffer_fill(buffer, offset, bytes, host, 1, NULL, &test_error),
                     HST_INVALID, words);
        assert_fails(hst_buffer_copy(buffer, offset, other, 0, bytes, NULL, &test_error),
                     HST_INVALID, words);
        assert_fails(hst_buffer_copy(other, 0, buffer, offset, bytes, NULL, &test_error),
                     HST_INVALID, words);
    }
    assert_fails(hst_buffer_copy(buffer, 10, buffer, 0, 11, NULL, &test_error), HST_INVALID,
                 "overlap");
    assert_fails(hst_buffer_fill(buffer, 0, 9, host, 3, NULL, &test_error), HST_INVALID, "not 3");
    assert_fails(hst_buffer_fill(buffer, 2, 8, host, 4, NULL, &test_error), HST_INVALID, "divide");
    assert_bytes(buffer, 5);
}

static void null_handles_are_refused(void **state)
{
    (void)state;
    HST_SCOPED(buffer) buffer = new_buffer(8, NULL);
    HST_SCOPED(event) event = new_event();
    hst_buffer *no_buffer = buffer;
    hst_stream *no_stream = NULL;
    hst_event *no_event = NULL;
    hst_error *error = &test_error;
    char host[8] = {0};
    bool done = false;
    double seconds = 0;
    assert_fails(hst_buffer_create(NULL, 8, NULL, &no_buffer, error), HST_INVALID,
                 "device is NULL");
    assert_null(no_buffer);
    assert_fails(hst_buffer_create(device, 8, NULL, NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_buffer_create_pinned(NULL, 8, &no_buffer, error), HST_INVALID, "NULL");
    assert_fails(hst_buffer_write(NULL, 0, host, 8, NULL, error), HST_INVALID, "buffer is NULL");
    assert_fails(hst_buffer_write(buffer, 0, NULL, 8, NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_buffer_read(buffer, 0, NULL, 8, NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_buffer_copy(buffer, 0, NULL, 0, 8, NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_buffer_fill(buffer, 0, 8, NULL, 1, NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_stream_create(NULL, &no_stream, error), HST_INVALID, "NULL");
    assert_fails(hst_stream_wait(NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_event_create(NULL, &no_event, error), HST_INVALID, "NULL");
    assert_fails(hst_event_record(NULL, NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_event_query(NULL, &done, error), HST_INVALID, "NULL");
    assert_fails(hst_event_wait(NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_event_elapsed(event, event, &seconds, error), HST_INVALID,
                 "not been recorded");
    assert_fails(hst_memory_trim(NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_device_describe(device, NULL, error), HST_INVALID, "NULL");
    assert_int_equal(hst_buffer_read(NULL, 0, host, 8, NULL, NULL), HST_INVALID);
    hst_buffer_free(NULL);
    hst_stream_free(NULL);
    hst_event_free(NULL);
    hst_module_free(NULL);
    assert_ok(check_round_trip(device, 8, 0, NULL));
}

static void impossible_sizes_are_refused(void **state)
{
    (void)state;
    hst_buffer *buffer = NULL;
    assert_fails(hst_buffer_create(device, -1, NULL, &buffer, &test_error), HST_INVALID,
                 "-1 bytes");
    assert_fails(hst_buffer_create(device, INT64_MAX, NULL, &buffer, &test_error),
                 HST_OUT_OF_MEMORY, "9223372036854775807 bytes");
    assert_fails(hst_buffer_create_pinned(device, INT64_C(1) << 50, &buffer, &test_error),
                 HST_OUT_OF_MEMORY, "pinned");
    assert_ok(check_round_trip(device, 8, 0, NULL));
}

static void another_devices_handles_are_refused(void **state)
{
    (void)state;
    if (device_kind() == HST_DEVICE_CPU)
        skip();
    hst_device *cpu = NULL;
    HST_SCOPED(buffer) ours = new_buffer(8, NULL);
    HST_SCOPED(event) event = new_event();
    HST_SCOPED(buffer) theirs = NULL;
    HST_SCOPED(stream) stream = NULL;
    hst_error *error = &test_error;
    assert_ok(hst_device_open("cpu", &cpu, error));
    assert_ok(hst_buffer_create(cpu, 8, NULL, &theirs, error));
    assert_ok(hst_stream_create(cpu, &stream, error));
    hst_buffer *none = NULL;
    assert_fails(hst_buffer_copy(ours, 0, theirs, 0, 8, NULL, error), HST_INVALID, "other of cpu");
    assert_fails(hst_buffer_write(ours, 0, "12345678", 8, stream, error), HST_INVALID, "is of cpu");
    assert_fails(hst_buffer_create(device, 8, stream, &none, error), HST_INVALID, "is of cpu");
    assert_fails(hst_event_record(event, stream, error), HST_INVALID, "is of cpu");
    assert_fails(hst_stream_wait_event(stream, event, error), HST_INVALID, "is of cpu");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bytes_come_back_at_every_size),
        cmocka_unit_test(a_buffer_knows_itself),
        cmocka_unit_test(copies_touch_only_their_range),
        cmocka_unit_test(fills_repeat_every_size_of_pattern),
        cmocka_unit_test(ranges_outside_a_buffer_are_refused),
        cmocka_unit_test(null_handles_are_refused),
        cmocka_unit_test(impossible_sizes_are_refused),
        cmocka_unit_test(another_devices_handles_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
