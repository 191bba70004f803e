#include "base/error.h"
#include "base/file.h"
#include "base/size.h"
#include "device/builtin.h"
#include "harness.h"

static void vectors_are_added(void **state)
{
    (void)state;
    HST_SCOPED(module) module = new_module(NULL);
    HST_SCOPED(stream) stream = new_stream();
    const int counts[] = {0, 1, 63, 64, 65, 10007};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        assert_ok(check_add(module, counts[i], 1, NULL));
        assert_ok(check_add(module, counts[i], 1, stream));
    }
}

static void options_reach_the_compiler(void **state)
{
    (void)state;
    HST_SCOPED(module) module = new_module("  -DUNUSED=1   -DSCALE=3 ");
    assert_ok(check_add(module, 100, 3, NULL));
}

static void kernels_are_listed_in_order(void **state)
{
    (void)state;
    HST_SCOPED(module) module = new_module(NULL);
    assert_int_equal(hst_module_kernel_count(module), 3);
    assert_string_equal(hst_module_kernel_name(module, 0), "add");
    assert_string_equal(hst_module_kernel_name(module, 1), "place");
    assert_string_equal(hst_module_kernel_name(module, 2), "reverse");
    assert_null(hst_module_kernel_name(module, 3));
    hst_kernel *kernel = NULL;
    assert_fails(hst_module_kernel(module, "ad", &kernel, &test_error), HST_INVALID,
                 "no kernel 'ad'; it has add, place, reverse");
}

static void a_launch_covers_three_dimensions(void **state)
{
    (void)state;
    enum { WIDTH = 12, HEIGHT = 10, DEPTH = 6 };
    int found[DEPTH][HEIGHT][WIDTH];
    HST_SCOPED(module) module = new_module(NULL);
    HST_SCOPED(buffer) buffer = new_buffer(sizeof found, NULL);
    set_bytes(buffer, 255, NULL);
    /* By value, as a caller's own memory is passed. */
    void *data = hst_buffer_data(buffer);
    assert_ok(hst_kernel_launch(
        kernel_of(module, "place"), &(hst_launch){.grid = {3, 5, 2}, .block = {4, 2, 3}},
        &(hst_argument){.value = &data, .size = sizeof data}, 1, NULL, &test_error));
    assert_ok(hst_buffer_read(buffer, 0, found, sizeof found, NULL, &test_error));
    for (int z = 0; z < DEPTH; z++)
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++)
                assert_int_equal(found[z][y][x], x + 100 * y + 10000 * z);
}

static void shared_memory_is_given_up_to_the_devices_limit(void **state)
{
    (void)state;
    HST_SCOPED(module) module = new_module(NULL);
    /* An OpenCL driver may keep some for itself. */
    int64_t most = hst_min(describe_device().max_shared_bytes, 256 << 10) -
                   (device_kind() == HST_DEVICE_OPENCL ? 1024 : 0);
    const int64_t sizes[] = {400, most, 400};
    for (int k = 0; k < 3; k++) {
        int count = (int)(sizes[k] / 4);
        int *values = test_malloc((size_t)sizes[k]);
        for (int i = 0; i < count; i++)
            values[i] = i;
        HST_SCOPED(buffer) buffer = new_buffer(sizes[k], NULL);
        const hst_argument arguments[] = {{.buffer = buffer},
                                          {.value = &count, .size = sizeof count}};
        assert_ok(hst_buffer_write(buffer, 0, values, sizes[k], NULL, &test_error));
        assert_ok(hst_kernel_launch(kernel_of(module, "reverse"),
                                    &(hst_launch){.block = {64}, .shared_bytes = (size_t)sizes[k]},
                                    arguments, 2, NULL, &test_error));
        assert_ok(hst_buffer_read(buffer, 0, values, sizes[k], NULL, &test_error));
        for (int i = 0; i < count; i++)
            assert_int_equal(values[i], count - 1 - i);
        test_free(values);
    }
}

static void an_image_loads_from_memory_and_from_a_file(void **state)
{
    (void)state;
    /* CUDA's second image is PTX. */
    const char *options[] = {
        "-DSCALE=2", device_kind() == HST_DEVICE_CUDA ? "-DSCALE=5 -arch=compute_75" : "-DSCALE=5"};
    for (int i = 0; i < 2; i++) {
        HST_SCOPED(module) compiled = new_module(options[i]);
        HST_SCOPED(module) from_memory = NULL;
        HST_SCOPED(module) from_file = NULL;
        size_t size = 0;
        const void *image = hst_module_image(compiled, &size);
        char folder[HST_PATH_SIZE];
        char path[HST_PATH_SIZE];
        assert_ok(hst_folder_create_temporary(folder, &test_error));
        hst_format(path, sizeof path, "%s/image", folder);
        assert_ok(hst_file_write(path, image, size, &test_error));
        assert_ok(hst_module_load(device, image, size, &from_memory, &test_error));
        assert_ok(hst_module_load_file(device, path, &from_file, &test_error));
        hst_folder_remove(folder);
        assert_int_equal(hst_module_kernel_count(from_file), 3);
        assert_ok(check_add(from_memory, 100, i ? 5 : 2, NULL));
        assert_ok(check_add(from_file, 100, i ? 5 : 2, NULL));
    }
}

static hst_status add_often(int number, void *context)
{
    HST_SCOPED(stream) stream = NULL;
    HST_TRY(hst_stream_create(device, &stream, &test_error));
    for (int round = 0; round < 50; round++)
        HST_TRY(check_add(context, 50 + 100 * number + round, 1, number ? stream : NULL));
    return HST_OK;
}

static void threads_launch_one_kernel_at_once(void **state)
{
    (void)state;
    HST_SCOPED(module) module = new_module(NULL);
    assert_threads_succeed(add_often, module);
}

static hst_status find_builtin(int number, void *context)
{
    hst_kernel **kernels = context;
    return hst_builtin_kernel(device, test_kernels, number % 2 ? "-DSCALE=2" : NULL, "add",
                              &kernels[number], &test_error);
}

static void a_builtin_is_compiled_once_for_its_defines(void **state)
{
    (void)state;
    hst_kernel *kernels[4] = {NULL};
    assert_threads_succeed(find_builtin, kernels);
    assert_ptr_equal(kernels[0], kernels[2]);
    assert_ptr_equal(kernels[1], kernels[3]);
    assert_ptr_not_equal(kernels[0], kernels[1]);
}

int main(int argc, char **argv)
{
    device = test_device_open(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(vectors_are_added),
        cmocka_unit_test(options_reach_the_compiler),
        cmocka_unit_test(kernels_are_listed_in_order),
        cmocka_unit_test(a_launch_covers_three_dimensions),
        cmocka_unit_test(shared_memory_is_given_up_to_the_devices_limit),
        cmocka_unit_test(an_image_loads_from_memory_and_from_a_file),
        cmocka_unit_test(threads_launch_one_kernel_at_once),
        cmocka_unit_test(a_builtin_is_compiled_once_for_its_defines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
