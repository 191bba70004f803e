#include "base/error.h"
#include "base/file.h"
#include "base/memory.h"
#include "device/allocator.h"
#include "harness.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MIB = 1 << 20 };

static hst_memory_info start_afresh(hst_memory_kind kind)
{
    assert_ok(hst_memory_trim(device, &test_error));
    hst_memory_info info = describe_memory(kind);
    assert_int_equal(info.used_bytes + info.cached_bytes, 0);
    assert_int_equal(info.driver_allocations, info.driver_frees);
    return info;
}

static void size_classes_waste_little(void **state)
{
    (void)state;
    int64_t capacity = 0;
    assert_int_equal(hst_size_class(1, &capacity), 0);
    assert_int_equal(capacity, 512);
    for (int expected = 1; capacity < INT64_C(1) << 60; expected++) {
        int64_t least = capacity + 1;
        int64_t same = 0;
        assert_int_equal(hst_size_class(least, &capacity), expected);
        assert_int_equal(hst_size_class(capacity, &same), expected);
        assert_int_equal(same, capacity);
        if (least <= MIB)
            assert_int_equal(capacity, 2 * (least - 1));
        else
            assert_in_range(capacity - least, 0, least / 8);
    }
}

static void a_freed_block_is_reused(void **state)
{
    (void)state;
    HST_SCOPED(stream) stream = new_stream();
    for (int way = 0; way < 3; way++) {
        hst_memory_kind kind = way == 2 ? HST_MEMORY_PINNED : HST_MEMORY_DEVICE;
        hst_stream *on = way == 1 ? stream : NULL;
        hst_memory_info before = start_afresh(kind);
        for (int i = 0; i < 100; i++) {
            HST_SCOPED(buffer) buffer = way == 2 ? new_pinned(3000 + i) : new_buffer(3000 + i, on);
            assert_int_equal(hst_buffer_size(buffer), 3000 + i);
            set_bytes(buffer, 1, on);
        }
        hst_memory_info after = describe_memory(kind);
        assert_int_equal(after.allocations - before.allocations, 100);
        assert_int_equal(after.driver_allocations - before.driver_allocations, 1);
    }
}

static void a_block_moves_to_another_stream_once_its_work_is_done(void **state)
{
    (void)state;
    HST_SCOPED(stream) first = new_stream();
    HST_SCOPED(stream) second = new_stream();
    hst_memory_info before = start_afresh(HST_MEMORY_DEVICE);
    for (int i = 0; i < 10; i++) {
        hst_stream *stream = i % 2 ? first : second;
        HST_SCOPED(buffer) buffer = new_buffer(3000, stream);
        set_bytes(buffer, 1, stream);
        assert_ok(hst_stream_wait(stream, &test_error));
    }
    assert_int_equal(
        describe_memory(HST_MEMORY_DEVICE).driver_allocations - before.driver_allocations, 1);
}

static void statistics_follow_the_blocks(void **state)
{
    (void)state;
    start_afresh(HST_MEMORY_DEVICE);
    hst_buffer *small = new_buffer(513, NULL);
    hst_buffer *large = new_buffer(MIB + 1, NULL);
    assert_int_equal(describe_memory(HST_MEMORY_DEVICE).used_bytes, 1024 + MIB + MIB / 8);
    hst_buffer_free(large);
    hst_memory_info info = describe_memory(HST_MEMORY_DEVICE);
    assert_int_equal(info.used_bytes, 1024);
    assert_int_equal(info.cached_bytes, MIB + MIB / 8);
    assert_true(info.peak_bytes >= info.used_bytes + info.cached_bytes);
    hst_buffer_free(small);
    assert_int_equal(start_afresh(HST_MEMORY_DEVICE).driver_frees, info.driver_frees + 2);
}

static void the_cap_evicts_the_oldest(void **state)
{
    (void)state;
    hst_memory_info before = start_afresh(HST_MEMORY_DEVICE);
    assert_ok(hst_memory_set_cap(device, HST_MEMORY_DEVICE, 6144, &test_error));
    hst_buffer_free(new_buffer(2048, NULL));
    hst_buffer_free(new_buffer(4096, NULL));
    assert_int_equal(describe_memory(HST_MEMORY_DEVICE).cached_bytes, 6144);
    hst_buffer_free(new_buffer(1024, NULL));
    assert_int_equal(describe_memory(HST_MEMORY_DEVICE).cached_bytes, 4096 + 1024);
    assert_ok(hst_memory_set_cap(device, HST_MEMORY_DEVICE, 0, &test_error));
    assert_int_equal(describe_memory(HST_MEMORY_DEVICE).cached_bytes, 0);
    assert_fails(hst_memory_set_cap(device, HST_MEMORY_DEVICE, -1, &test_error), HST_INVALID, "-1");
    assert_fails(hst_memory_set_cap(device, 7, 1, &test_error), HST_INVALID, "7 is no kind");
    assert_ok(hst_memory_set_cap(device, HST_MEMORY_DEVICE, before.cap_bytes, &test_error));
}

static void the_cpu_caches_no_more_than_it_has_had_in_use(void **state)
{
    (void)state;
    hst_memory_info before = start_afresh(HST_MEMORY_DEVICE);
    if (device_kind() != HST_DEVICE_CPU || before.cap_bytes < INT64_C(256) * MIB)
        skip();
    for (int64_t size = 16; size <= 256; size += 16)
        hst_buffer_free(new_buffer(size * MIB, NULL));
    hst_memory_info after = describe_memory(HST_MEMORY_DEVICE);
    assert_int_equal(after.cached_bytes, 256 * MIB);
    hst_buffer_free(new_buffer(INT64_C(256) * MIB, NULL));
    assert_int_equal(describe_memory(HST_MEMORY_DEVICE).driver_allocations,
                     after.driver_allocations);
}

/* A sanitizer ends the process when its address space runs out. */
static void a_table_takes_the_place_of_cached_blocks(void **state)
{
    (void)state;
    const int64_t bytes = INT64_C(120) * MIB;
    if (device_kind() != HST_DEVICE_CPU || IS_SANITIZED)
        skip();
    start_afresh(HST_MEMORY_DEVICE);
    hst_buffer_free(new_buffer(bytes, NULL));
    hst_bytes pages;
    struct rlimit before;
    assert_ok(hst_file_read("/proc/self/statm", &pages, &test_error));
    assert_int_equal(getrlimit(RLIMIT_AS, &before), 0);
    int64_t mapped = strtoll(pages.data, NULL, 10) * sysconf(_SC_PAGESIZE);
    hst_bytes_free(&pages);
    assert_int_equal(
        setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)(mapped + bytes / 4), before.rlim_max}), 0);
    void *table = hst_allocate(bytes, 1);
    assert_int_equal(setrlimit(RLIMIT_AS, &before), 0);
    assert_non_null(table);
    free(table);
    assert_int_equal(describe_memory(HST_MEMORY_DEVICE).cached_bytes, 0);
}

static void a_buffer_forgets_streams_that_have_ended(void **state)
{
    (void)state;
    HST_SCOPED(buffer) buffer = new_buffer(512, NULL);
    for (int i = 0; i < 50; i++) {
        HST_SCOPED(stream) stream = new_stream();
        set_bytes(buffer, 1, stream);
        assert_ok(hst_stream_wait(stream, &test_error));
    }
    assert_true(buffer->use_count <= 4);
}

/* Each round leaves a block with work queued on it for the other threads to be tempted by. */
static hst_status churn(int number, void *context)
{
    HST_SCOPED(stream) own = NULL;
    HST_TRY(hst_stream_create(device, &own, &test_error));
    for (int round = 0; round < 150; round++) {
        hst_stream *streams[] = {own, context, NULL};
        hst_stream *stream = streams[(round + number) % 3];
        int64_t bytes = 600 + 400 * (round % 5);
        hst_buffer *left = NULL;
        HST_TRY(hst_buffer_create(device, bytes, streams[round % 2], &left, &test_error));
        HST_TRY(hst_buffer_fill(left, 0, bytes, "", 1, stream, &test_error));
        hst_buffer_free(left);
        HST_TRY(check_round_trip(device, bytes, round + 50 * number, streams[round % 3]));
        if (round % 50 == number)
            HST_TRY(hst_memory_trim(device, &test_error));
    }
    return HST_OK;
}

static void threads_share_the_allocator(void **state)
{
    (void)state;
    HST_SCOPED(stream) shared = new_stream();
    assert_threads_succeed(churn, shared);
    start_afresh(HST_MEMORY_DEVICE);
}

int main(int argc, char **argv)
{
    unsetenv("HURSTLE_EXACT_BUFFERS");
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(size_classes_waste_little),
        cmocka_unit_test(a_freed_block_is_reused),
        cmocka_unit_test(a_block_moves_to_another_stream_once_its_work_is_done),
        cmocka_unit_test(statistics_follow_the_blocks),
        cmocka_unit_test(the_cap_evicts_the_oldest),
        cmocka_unit_test(the_cpu_caches_no_more_than_it_has_had_in_use),
        cmocka_unit_test(a_table_takes_the_place_of_cached_blocks),
        cmocka_unit_test(a_buffer_forgets_streams_that_have_ended),
        cmocka_unit_test(threads_share_the_allocator),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
