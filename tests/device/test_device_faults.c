/* Mistakes that reach the driver or the compiler. Each is an error that leaves the device usable,
 * but for the last. */
#include "base/error.h"
#include "device/device.h"
#include "device/opencl/driver.h"
#include "harness.h"

#include <string.h>

static void assert_usable(void)
{
    HST_SCOPED(module) module = new_module(NULL);
    assert_ok(check_add(module, 100, 1, NULL));
}

static void source_that_does_not_compile_gives_the_log(void **state)
{
    (void)state;
    hst_module *module = NULL;
    assert_fails(hst_module_compile(device, "\n\nint f(void) { return misspelt; }", NULL, &module,
                                    &test_error),
                 HST_COMPILE_ERROR, "misspelt");
    assert_true(strstr(test_error.message, ":3:") || strstr(test_error.message, "(3)"));
    assert_null(module);
    assert_fails(hst_module_compile(device, test_kernels, "--no-such-option", &module, &test_error),
                 HST_COMPILE_ERROR, "");
    assert_fails(hst_module_compile(device, test_kernels, "-DA=\"1", &module, &test_error),
                 HST_INVALID, "quote");
    assert_fails(hst_module_compile(device, NULL, NULL, &module, &test_error), HST_INVALID,
                 "source is NULL");
    assert_fails(hst_module_compile(NULL, "", NULL, &module, &test_error), HST_INVALID,
                 "device is NULL");
    assert_usable();
}

static void bad_images_are_refused(void **state)
{
    (void)state;
    hst_module *module = NULL;
    char noise[4096];
    memset(noise, 'x', sizeof noise);
    assert_int_not_equal(hst_module_load(device, noise, sizeof noise, &module, &test_error),
                         HST_OK);
    assert_fails(hst_module_load(device, noise, 0, &module, &test_error), HST_INVALID, "empty");
    assert_fails(hst_module_load(device, NULL, 1, &module, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_module_load_file(device, "no/such/file", &module, &test_error), HST_IO_ERROR,
                 "no/such/file");
    if (device_kind() != HST_DEVICE_OPENCL) {
        HST_SCOPED(module) whole = new_module(NULL);
        size_t size = 0;
        const void *image = hst_module_image(whole, &size);
        assert_fails(hst_module_load(device, image, size / 2, &module, &test_error), HST_INVALID,
                     "not a whole");
    }
    if (device_kind() == HST_DEVICE_CUDA) {
        const char ptx[] =
            ".version 7.0\n.target sm_75\n.address_size 64\n.entry f() { misspelt; }";
        assert_fails(hst_module_load(device, ptx, sizeof ptx, &module, &test_error),
                     HST_COMPILE_ERROR, "misspelt");
    }
    assert_usable();
}

static void bad_launches_are_refused(void **state)
{
    (void)state;
    HST_SCOPED(module) module = new_module(NULL);
    HST_SCOPED(buffer) buffer = new_buffer(64, NULL);
    HST_SCOPED(buffer) pinned = new_pinned(64);
    hst_kernel *add = kernel_of(module, "add");
    hst_error *error = &test_error;
    const int64_t zero = 0;
    hst_argument arguments[] = {{.buffer = buffer},
                                {.buffer = buffer},
                                {.buffer = buffer},
                                {.value = &zero, .size = sizeof(int)}};
    int most = describe_device().max_threads;
    const struct {
        hst_launch launch;
        const char *words;
    } cases[] = {
        {{.grid = {-1}}, "grid[0] of add is -1"},     {{.grid = {1, INT64_MAX}}, "grid[1]"},
        {{.block = {most + 1}}, "block[0]"},          {{.block = {most / 2, 4}}, "threads"},
        {{.shared_bytes = SIZE_MAX}, "shared bytes"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(hst_kernel_launch(add, &cases[i].launch, arguments, 4, NULL, error),
                     HST_INVALID, cases[i].words);
    const hst_launch one = {0};
    assert_fails(hst_kernel_launch(NULL, &one, arguments, 4, NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_kernel_launch(add, NULL, arguments, 4, NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_kernel_launch(add, &one, NULL, 4, NULL, error), HST_INVALID, "NULL");
    assert_fails(hst_kernel_launch(add, &one, arguments, 3, NULL, error), HST_INVALID, "given 3");
    arguments[3].size = sizeof zero;
    assert_fails(hst_kernel_launch(add, &one, arguments, 4, NULL, error), HST_INVALID,
                 "argument 3 of add has 8 bytes");
    arguments[1].buffer = NULL;
    assert_fails(hst_kernel_launch(add, &one, arguments, 4, NULL, error), HST_INVALID,
                 "argument 1 of add has neither");
    arguments[1].buffer = pinned;
    if (device_kind() != HST_DEVICE_CPU)
        assert_fails(hst_kernel_launch(add, &one, arguments, 4, NULL, error), HST_INVALID,
                     "argument 1 of add is on the host");
    assert_usable();
}

/* Only CUDA's memory is sure to run out without harm to the machine. */
static void a_lack_of_memory_empties_the_cache_first(void **state)
{
    (void)state;
    if (device_kind() != HST_DEVICE_CUDA)
        skip();
    hst_device_info info = describe_device();
    int64_t cap = describe_memory(HST_MEMORY_DEVICE).cap_bytes;
    assert_ok(hst_memory_set_cap(device, HST_MEMORY_DEVICE, info.total_bytes, &test_error));
    hst_buffer_free(new_buffer(info.free_bytes / 2, NULL));
    hst_buffer_free(new_buffer(info.free_bytes / 3 * 2, NULL));
    hst_buffer *buffer = NULL;
    assert_fails(hst_buffer_create(device, info.total_bytes, NULL, &buffer, &test_error),
                 HST_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY");
    assert_ok(hst_memory_set_cap(device, HST_MEMORY_DEVICE, cap, &test_error));
    assert_usable();
}

static cl_int finish_early(cl_command_queue queue)
{
    return hst_opencl.clFlush(queue);
}

static void a_wait_does_not_rely_on_clfinish(void **state)
{
    (void)state;
    if (device_kind() != HST_DEVICE_OPENCL)
        skip();
    HST_SCOPED(stream) stream = new_stream();
    HST_SCOPED(buffer) buffer = new_buffer(32 << 20, stream);
    HST_SCOPED(event) filled = new_event();
    for (unsigned char value = 0; value < 8; value++)
        set_bytes(buffer, value, stream);
    assert_ok(hst_event_record(filled, stream, &test_error));
    hst_opencl_functions driver = hst_opencl;
    hst_opencl.clFinish = finish_early;
    hst_status status = hst_stream_wait(stream, &test_error);
    hst_opencl = driver;
    assert_ok(status);
    bool is_done = false;
    assert_ok(hst_event_query(filled, &is_done, &test_error));
    assert_true(is_done);
}

static hst_status fail_task(void *context, hst_error *error)
{
    return HST_FAIL(error, HST_IO_ERROR, "task %d failed", ++*(int *)context);
}

static void release_task(void *context)
{
    *(int *)context += 10;
}

static hst_status wait_in_task(void *context, hst_error *error)
{
    return hst_stream_wait(context, error);
}

static void a_failed_task_surfaces_at_the_next_wait(void **state)
{
    (void)state;
    if (device_kind() != HST_DEVICE_CPU)
        skip();
    HST_SCOPED(stream) stream = new_stream();
    HST_SCOPED(event) event = new_event();
    int calls = 0;
    assert_ok(hst_stream_run(stream, fail_task, release_task, &calls, &test_error));
    assert_ok(hst_stream_run(stream, fail_task, release_task, &calls, &test_error));
    assert_ok(hst_event_record(event, stream, &test_error));
    assert_fails(hst_event_wait(event, &test_error), HST_IO_ERROR, "task 1 failed");
    assert_fails(hst_stream_wait(stream, &test_error), HST_IO_ERROR, "task 1 failed");
    assert_int_equal(calls, 22);
    assert_ok(hst_stream_wait(stream, &test_error));
    assert_ok(hst_stream_run(stream, wait_in_task, NULL, stream, &test_error));
    assert_fails(hst_stream_wait(stream, &test_error), HST_INVALID, "its own stream");
    hst_stream *caller = NULL;
    assert_ok(hst_stream_resolve(device, NULL, &caller, &test_error));
    assert_fails(hst_stream_run(caller, fail_task, release_task, &calls, &test_error), HST_IO_ERROR,
                 "task 23 failed");
    assert_int_equal(calls, 33);
}

/* This ruins the context, so it comes last. A trap is used since it touches no memory. */
static void a_failed_kernel_surfaces_at_the_next_wait(void **state)
{
    (void)state;
    if (device_kind() != HST_DEVICE_CUDA)
        skip();
    HST_SCOPED(stream) stream = new_stream();
    HST_SCOPED(module) module = NULL;
    assert_ok(hst_module_compile(device, "extern \"C\" __global__ void stop() { __trap(); }", NULL,
                                 &module, &test_error));
    assert_ok(hst_kernel_launch(kernel_of(module, "stop"), &(hst_launch){0}, NULL, 0, stream,
                                &test_error));
    assert_fails(hst_stream_wait(stream, &test_error), HST_DEVICE_FAULT,
                 "cuStreamSynchronize failed with CUDA_ERROR_");
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(source_that_does_not_compile_gives_the_log),
        cmocka_unit_test(bad_images_are_refused),
        cmocka_unit_test(bad_launches_are_refused),
        cmocka_unit_test(a_wait_does_not_rely_on_clfinish),
        cmocka_unit_test(a_lack_of_memory_empties_the_cache_first),
        cmocka_unit_test(a_failed_task_surfaces_at_the_next_wait),
        cmocka_unit_test(a_failed_kernel_surfaces_at_the_next_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
