/* Choosing a device by name. The first test needs a process that has opened nothing. */
#include "base/file.h"
#include "device/cpu/level.h"
#include "device/device.h"
#include "support/check.h"

#include <stdlib.h>
#include <string.h>

static bool mentions(const char *path, const char *words)
{
    hst_bytes text;
    assert_ok(hst_file_read(path, &text, &test_error));
    bool found = strstr(text.data, words);
    hst_bytes_free(&text);
    return found;
}

static void a_small_job_starts_no_thread_and_no_driver(void **state)
{
    (void)state;
    hst_device *device = NULL;
    hst_buffer *buffer = NULL;
    assert_ok(hst_device_open_for("auto", 1000000, &device, &test_error));
    assert_string_equal(hst_device_name(device), "cpu");
    assert_ok(hst_buffer_create(device, 4096, NULL, &buffer, &test_error));
    assert_ok(hst_buffer_fill(buffer, 0, 4096, "", 1, NULL, &test_error));
    hst_buffer_free(buffer);
    assert_true(mentions("/proc/self/status", "Threads:\t1\n"));
    assert_false(mentions("/proc/self/maps", "libOpenCL") ||
                 mentions("/proc/self/maps", "libcuda") || mentions("/proc/self/maps", "libnvrtc"));
}

static void opencl_can_be_made_to_lack_f64(void **state)
{
    (void)state;
    hst_device *device = NULL;
    setenv("HURSTLE_OPENCL_NO_F64", "1", 1);
    if (hst_device_open("opencl", &device, &test_error) == HST_UNSUPPORTED)
        skip();
    assert_non_null(device);
    assert_false(hst_device_limits_of(device)->has_f64);
}

static void auto_takes_a_gpu_that_compiles_or_the_cpu(void **state)
{
    (void)state;
    hst_device *device = NULL;
    hst_device_info info = {.size = sizeof info};
    assert_ok(hst_device_open("auto", &device, &test_error));
    assert_ok(hst_device_describe(device, &info, &test_error));
    assert_true(info.kind == HST_DEVICE_CPU || (info.is_gpu && info.has_compiler));
}

static void bad_names_are_refused(void **state)
{
    (void)state;
    const char *names[] = {"",       "gpu",   "CPU",   "cuda:",     "cuda:-1",
                           "cuda:x", "cuda0", "cpu:1", "opencl:1 ", "cuda:99999999999999999999"};
    hst_device *device = NULL;
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_fails(hst_device_open(names[i], &device, &test_error), HST_INVALID,
                     "unknown device");
    assert_fails(hst_device_open(NULL, &device, &test_error), HST_INVALID, "NULL");
    assert_fails(hst_device_open("cpu", NULL, &test_error), HST_INVALID, "NULL");
    int count = 0;
    assert_fails(hst_device_count(3, &count, &test_error), HST_INVALID, "3 is no kind");
}

static void the_vector_level_can_be_capped(void **state)
{
    (void)state;
    unsetenv("HURSTLE_ISA");
    hst_level best = hst_cpu_level();
    for (hst_level cap = HST_LEVEL_BASELINE; cap <= HST_LEVEL_AVX512; cap++) {
        setenv("HURSTLE_ISA", hst_level_name(cap), 1);
        assert_int_equal(hst_cpu_level(), cap < best ? cap : best);
    }
    hst_device *device = NULL;
    setenv("HURSTLE_ISA", "sse9", 1);
    assert_fails(hst_device_open("cpu", &device, &test_error), HST_INVALID, "'sse9'");
    unsetenv("HURSTLE_ISA");
}

static void a_missing_c_compiler_is_named(void **state)
{
    (void)state;
    hst_device *device = NULL;
    hst_module *module = NULL;
    hst_device_info info = {.size = sizeof info};
    assert_ok(hst_device_open("cpu", &device, &test_error));
    setenv("HURSTLE_CC", "no such compiler", 1);
    assert_fails(hst_module_compile(device, "", NULL, &module, &test_error), HST_UNSUPPORTED,
                 "'no such compiler' was not found; install");
    assert_ok(hst_device_describe(device, &info, &test_error));
    unsetenv("HURSTLE_CC");
    assert_false(info.has_compiler);
    assert_string_equal(info.compiler, test_error.message);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_job_starts_no_thread_and_no_driver),
        cmocka_unit_test(opencl_can_be_made_to_lack_f64),
        cmocka_unit_test(auto_takes_a_gpu_that_compiles_or_the_cpu),
        cmocka_unit_test(bad_names_are_refused),
        cmocka_unit_test(the_vector_level_can_be_capped),
        cmocka_unit_test(a_missing_c_compiler_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
