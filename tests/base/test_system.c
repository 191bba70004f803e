/* Memory, files, programs and the count of cores. */
#include "base/machine.h"
#include "base/memory.h"
#include "base/process.h"
#include "support/check.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

static void allocations_are_aligned_and_checked(void **state)
{
    (void)state;
    const int64_t counts[] = {0, 1, 5 << 20};
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        void *memory = hst_allocate(counts[i], 1);
        assert_non_null(memory);
        assert_int_equal((uintptr_t)memory % 64, 0);
        free(memory);
    }
    assert_null(hst_allocate(-1, 1));
    assert_null(hst_allocate(INT64_MAX / 4, 8));
}

static void write_under(const char *root, const char *name, const char *text)
{
    char path[HST_PATH_SIZE];
    hst_format(path, sizeof path, "%s/%s", root, name);
    assert_ok(hst_file_write(path, text, strlen(text), &test_error));
}

static void the_tightest_quota_above_a_process_counts(void **state)
{
    (void)state;
    char root[HST_PATH_SIZE];
    char inner[HST_PATH_SIZE];
    assert_ok(hst_folder_create_temporary(root, &test_error));
    hst_format(inner, sizeof inner, "%s/cpu", root);
    assert_ok(hst_folder_create(inner, &test_error));
    write_under(inner, "cpu.cfs_quota_us", "-1\n");
    write_under(inner, "cpu.cfs_period_us", "100000\n");
    assert_int_equal(hst_cgroup_limit(HST_CGROUP_CPU, root, "4:cpu,cpuacct:/unseen\n"), 0);
    write_under(inner, "cpu.cfs_quota_us", "400000\n");
    assert_int_equal(hst_cgroup_limit(HST_CGROUP_CPU, root, "5:cpuset:/\n4:cpu,cpuacct:/unseen\n"),
                     4);
    assert_int_equal(hst_cgroup_limit(HST_CGROUP_CPU, root, "5:cpuset:/\nnonsense\n"), 0);
    write_under(inner, "cpu.max", "max 100000\n");
    assert_int_equal(hst_cgroup_limit(HST_CGROUP_CPU, root, "0::/cpu\n"), 0);
    write_under(inner, "cpu.max", "800000 100000\n");
    write_under(root, "cpu.max", "250000 100000\n");
    assert_int_equal(hst_cgroup_limit(HST_CGROUP_CPU, root, "0::/cpu\n"), 3);
    hst_folder_remove(inner);
    hst_folder_remove(root);
}

static void the_tightest_memory_limit_above_a_process_counts(void **state)
{
    (void)state;
    char root[HST_PATH_SIZE];
    char inner[HST_PATH_SIZE];
    assert_ok(hst_folder_create_temporary(root, &test_error));
    hst_format(inner, sizeof inner, "%s/memory", root);
    assert_ok(hst_folder_create(inner, &test_error));
    write_under(inner, "memory.limit_in_bytes", "8589934592\n");
    assert_int_equal(hst_cgroup_limit(HST_CGROUP_MEMORY, root, "4:memory:/job\n"), 8589934592);
    assert_int_equal(hst_cgroup_limit(HST_CGROUP_MEMORY, root, "4:cpu:/job\n"), 0);
    write_under(inner, "memory.max", "max\n");
    assert_int_equal(hst_cgroup_limit(HST_CGROUP_MEMORY, root, "0::/memory\n"), 0);
    write_under(root, "memory.max", "536870912\n");
    assert_int_equal(hst_cgroup_limit(HST_CGROUP_MEMORY, root, "0::/memory\n"), 536870912);
    hst_folder_remove(inner);
    hst_folder_remove(root);
}

static void affinity_limits_the_cores(void **state)
{
    (void)state;
    cpu_set_t before;
    cpu_set_t one;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(hst_machine_cores(), 1);
    assert_int_equal(sched_setaffinity(0, sizeof before, &before), 0);
}

static void a_program_gets_its_arguments_untouched(void **state)
{
    (void)state;
    char path[HST_PATH_SIZE];
    hst_bytes output = {0};
    bool succeeded = false;
    assert_true(hst_program_find("echo", path));
    assert_ok(hst_program_run((char *[]){path, "$HOME; `id` *", NULL}, "/tmp", &output, &succeeded,
                              &test_error));
    assert_true(succeeded);
    assert_string_equal(output.data, "$HOME; `id` *\n");
    assert_true(hst_program_find("false", path));
    assert_ok(hst_program_run((char *[]){path, NULL}, "/tmp", &output, &succeeded, &test_error));
    assert_false(succeeded);
    hst_bytes_free(&output);
    assert_false(hst_program_find("no such program", path));
}

static void file_errors_name_the_path_and_the_reason(void **state)
{
    (void)state;
    hst_bytes bytes;
    assert_fails(hst_file_read("no/such", &bytes, &test_error), HST_IO_ERROR, "no/such: No such");
    assert_fails(hst_file_read(".", &bytes, &test_error), HST_IO_ERROR, "directory");
    assert_fails(hst_file_write("no/such", "", 0, &test_error), HST_IO_ERROR, "no/such: No such");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(allocations_are_aligned_and_checked),
        cmocka_unit_test(the_tightest_quota_above_a_process_counts),
        cmocka_unit_test(the_tightest_memory_limit_above_a_process_counts),
        cmocka_unit_test(affinity_limits_the_cores),
        cmocka_unit_test(a_program_gets_its_arguments_untouched),
        cmocka_unit_test(file_errors_name_the_path_and_the_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
