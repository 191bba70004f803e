/* The runtime's own side of CUDA, against a stand-in for the driver. */
#include "base/library.h"
#include "device/timeline.h"
#include "harness.h"
#include "stand_in/stand_in.h"

#include <stdlib.h>
#include <string.h>

enum { MIB = 1 << 20 };

static stand_in_state *driver;
static int *context_depth;

static int64_t mebibytes(int64_t count)
{
    return count * MIB;
}

static void the_callers_context_is_left_as_it_was(void **state)
{
    (void)state;
    for (int depth = 1; depth >= 0; depth--) {
        *context_depth = depth;
        assert_ok(check_round_trip(device, 1000, depth, NULL));
        assert_int_equal(*context_depth, depth);
    }
}

static void a_cached_block_costs_no_call(void **state)
{
    (void)state;
    hst_buffer_free(new_buffer(MIB, NULL));
    int calls = driver->calls;
    for (int i = 0; i < 100; i++)
        hst_buffer_free(new_buffer(MIB, NULL));
    assert_int_equal(driver->calls, calls);
}

static void a_lack_of_memory_trims_then_drops_the_rounding_then_fails(void **state)
{
    (void)state;
    assert_ok(hst_memory_set_cap(device, HST_MEMORY_DEVICE, STAND_IN_BYTES, &test_error));
    hst_buffer_free(new_buffer(mebibytes(32), NULL));
    assert_true(driver->free_bytes <= mebibytes(32));
    HST_SCOPED(buffer) large = new_buffer(mebibytes(44), NULL);
    HST_SCOPED(buffer) small = new_buffer(MIB, NULL);
    HST_SCOPED(buffer) unrounded = new_buffer(mebibytes(19), NULL);
    assert_int_equal(driver->free_bytes, 0);
    hst_buffer *none = NULL;
    assert_fails(hst_buffer_create(device, 1000, NULL, &none, &test_error), HST_OUT_OF_MEMORY,
                 "1000 bytes on cuda:0: cuMemAlloc_v2 failed with CUDA_ERROR_OUT_OF_MEMORY");
    assert_int_equal(*context_depth, 0);
    hst_buffer_free(unrounded);
    unrounded = NULL;
    /* The unrounded block is in this class, but too small. */
    assert_fails(hst_buffer_create(device, mebibytes(20), NULL, &none, &test_error),
                 HST_OUT_OF_MEMORY, "");
    assert_ok(check_round_trip(device, 1000, 0, NULL));
}

static void an_eight_byte_fill_is_built_from_what_the_driver_has(void **state)
{
    (void)state;
    double found[13];
    HST_SCOPED(buffer) buffer = new_buffer(sizeof found, NULL);
    assert_ok(hst_buffer_fill(buffer, 0, sizeof found, &(double){0}, 8, NULL, &test_error));
    assert_ok(hst_buffer_fill(buffer, 8, 88, &(double){0.1}, 8, NULL, &test_error));
    assert_ok(hst_buffer_read(buffer, 0, found, sizeof found, NULL, &test_error));
    for (int i = 0; i < 13; i++)
        assert_true(found[i] == (i == 0 || i == 12 ? 0 : 0.1));
}

static void pitched_rows_take_one_call(void **state)
{
    (void)state;
    int sent[3][100];
    int received[3][90] = {{0}};
    for (int i = 0; i < 300; i++)
        sent[i / 100][i % 100] = i + 1;
    HST_SCOPED(buffer) buffer = new_buffer(sizeof sent, NULL);
    hst_array views[] = {hst_array_matrix(sent, NULL, HST_I32, 3, 100),
                         hst_buffer_matrix(buffer, HST_I32, 3, 95),
                         hst_array_matrix(received, NULL, HST_I32, 3, 90)};
    for (int i = 0; i < 3; i++) {
        views[i].shape[1] = 80;
        views[i].offset = 4 * (int64_t)i;
    }
    int calls = driver->calls;
    assert_ok(hst_array_copy(&views[1], &views[0], NULL, &test_error));
    assert_ok(hst_array_copy(&views[2], &views[1], NULL, &test_error));
    assert_int_equal(driver->calls - calls, 4); /* each copy and its wait */
    for (int i = 0; i < 270; i++)
        assert_int_equal(received[i / 90][i % 90],
                         i % 90 >= 2 && i % 90 < 82 ? sent[i / 90][i % 90 - 2] : 0);
}

static void pageable_memory_is_relayed_in_pieces(void **state)
{
    (void)state;
    const int64_t count = mebibytes(33) / 4 + 1;
    uint32_t *values = test_calloc(2 * (size_t)count + 1, sizeof *values);
    for (uint32_t i = 0; i < count; i++)
        values[i] = i + 1;
    assert_ok(hst_cpu_set_threads(4, &test_error));
    HST_SCOPED(buffer) buffer = new_buffer(4 * count, NULL);
    const hst_array far = hst_buffer_matrix(buffer, HST_U32, 1, count);
    const hst_array sent = hst_array_matrix(values, NULL, HST_U32, 1, count);
    const hst_array back = hst_array_matrix(values + count, NULL, HST_U32, 1, count);
    int waits = driver->waits;
    assert_ok(hst_array_copy(&far, &sent, NULL, &test_error));
    assert_ok(hst_array_copy(&back, &far, NULL, &test_error));
    assert_true(driver->waits - waits >= 6);
    assert_true(memcmp(values, values + count, 4 * (size_t)count) == 0 && values[2 * count] == 0);
    test_free(values);
}

static void a_fault_names_the_call(void **state)
{
    (void)state;
    driver->fault = 12345;
    assert_fails(check_round_trip(device, 8, 0, NULL), HST_DEVICE_FAULT,
                 "cuStreamSynchronize failed with CUDA error 12345");
    driver->fault = 0;
}

/* Work that is wrongly taken for done would have its memory handed to another stream. */
static void a_failed_query_is_settled_by_a_wait(void **state)
{
    (void)state;
    hst_stream *stream = NULL;
    assert_ok(hst_stream_resolve(device, NULL, &stream, &test_error));
    int waits = driver->waits;
    assert_true(hst_timeline_poll(stream, hst_timeline_issue(stream)));
    assert_int_equal(driver->waits, waits);
    driver->query_fault = 12345;
    assert_true(hst_timeline_poll(stream, hst_timeline_issue(stream)));
    driver->query_fault = 0;
    assert_int_equal(driver->waits, waits + 1);
}

static void *address_of_scratch(hst_stream *stream)
{
    HST_SCOPED(buffer) scratch = new_buffer(MIB, stream);
    return hst_buffer_data(scratch);
}

static int64_t cached_after_trimming(void)
{
    hst_memory_info info = {.size = sizeof info};
    assert_ok(hst_memory_trim(device, &test_error));
    assert_ok(hst_memory_describe(device, HST_MEMORY_DEVICE, &info, &test_error));
    return info.cached_bytes;
}

static void a_graph_keeps_its_memory_until_it_is_destroyed(void **state)
{
    (void)state;
    HST_SCOPED(stream) stream = NULL;
    assert_ok(hst_stream_adopt(device, &stream, &stream, &test_error));
    assert_int_equal(cached_after_trimming(), 0);
    hst_buffer *table = new_buffer(mebibytes(2), NULL);
    void *before = address_of_scratch(stream);

    driver->capture = 1;
    driver->fault = 12345;
    hst_buffer *none = NULL;
    assert_fails(hst_buffer_create(device, MIB, stream, &none, &test_error), HST_DEVICE_FAULT,
                 "cuUserObjectCreate");
    driver->fault = 0;
    void *captured = address_of_scratch(stream);
    assert_ptr_not_equal(captured, before);
    assert_ptr_equal(address_of_scratch(stream), captured);
    assert_ok(hst_buffer_fill(table, 0, 4, &(int32_t){0}, 4, stream, &test_error));
    hst_buffer_free(table);
    assert_fails(hst_stream_wait(stream, &test_error), HST_UNSUPPORTED, "cannot be captured");
    assert_int_equal(cached_after_trimming(), mebibytes(4));
    stand_in_state first = *driver;

    driver->capture = 2;
    assert_ptr_not_equal(address_of_scratch(stream), captured);
    driver->capture = 0;
    assert_int_equal(driver->violations, 0);
    assert_ptr_equal(address_of_scratch(stream), before);
    assert_int_equal(cached_after_trimming(), mebibytes(4));
    first.end_graph(first.graph_context);
    assert_int_equal(cached_after_trimming(), MIB);
    driver->end_graph(driver->graph_context);
    assert_int_equal(cached_after_trimming(), 0);
}

static void a_gpu_without_a_compiler_is_passed_over(void **state)
{
    (void)state;
    hst_module *module = NULL;
    hst_device *chosen = NULL;
    assert_fails(hst_module_compile(device, "", NULL, &module, &test_error), HST_UNSUPPORTED,
                 "NVRTC");
    /* A real OpenCL driver must not find the stand-in in the place of its libcuda. */
    setenv("OCL_ICD_VENDORS", "no-such-folder", 1);
    unsetenv("OCL_ICD_FILENAMES");
    assert_ok(hst_device_open("auto", &chosen, &test_error));
    assert_ptr_not_equal(chosen, device);
}

static bool makes_no_call(void)
{
    int calls = driver->calls;
    return check_round_trip(device, 8, 0, NULL) == HST_UNSUPPORTED &&
           strstr(test_error.message, "after fork") && driver->calls == calls;
}

static void a_child_never_reaches_the_driver(void **state)
{
    (void)state;
    assert_child_succeeds(start_child(makes_no_call));
}

int main(void)
{
    hst_library library;
    unsetenv("HURSTLE_EXACT_BUFFERS");
    /* The runtime asks for the soname, which this answers to once it is loaded. */
    if (hst_library_open(STAND_IN, &library, &test_error) ||
        hst_library_find(&library, "stand_in", &driver, &test_error) ||
        hst_library_find(&library, "context_depth", &context_depth, &test_error) ||
        hst_device_open("cuda", &device, &test_error)) {
        print_error("%s\n", test_error.message);
        return EXIT_FAILURE;
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_callers_context_is_left_as_it_was),
        cmocka_unit_test(a_cached_block_costs_no_call),
        cmocka_unit_test(a_lack_of_memory_trims_then_drops_the_rounding_then_fails),
        cmocka_unit_test(an_eight_byte_fill_is_built_from_what_the_driver_has),
        cmocka_unit_test(pitched_rows_take_one_call),
        cmocka_unit_test(pageable_memory_is_relayed_in_pieces),
        cmocka_unit_test(a_fault_names_the_call),
        cmocka_unit_test(a_failed_query_is_settled_by_a_wait),
        cmocka_unit_test(a_graph_keeps_its_memory_until_it_is_destroyed),
        cmocka_unit_test(a_gpu_without_a_compiler_is_passed_over),
        cmocka_unit_test(a_child_never_reaches_the_driver),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
