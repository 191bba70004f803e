/* Which device "auto" gives a job. No test before the last opens a GPU. */
#include "support/check.h"

#include <stdlib.h>

static hst_job job_of(hst_job_kind kind, const char *method, int64_t series, int64_t length)
{
    return (hst_job){sizeof(hst_job), kind, HST_F64, .method = method, .series = series,
                     .length = length};
}

static bool repays(hst_job job, int threads)
{
    assert_ok(hst_cpu_set_threads(threads, &test_error));
    return hst_job_repays_gpu(&job);
}

static void light_work_never_repays_the_bus(void **state)
{
    (void)state;
    for (int64_t series = 1; series < INT64_MAX / 10; series *= 10) {
        assert_false(repays(job_of(HST_JOB_DIFF, NULL, series, 5000), 16));
        assert_false(repays(job_of(HST_JOB_DIFF, NULL, 1, series), 16));
        assert_false(repays(job_of(HST_JOB_STAGE, NULL, 1, series), 16));
    }
}

static void heavy_work_repays_it_once_it_repays_the_start(void **state)
{
    (void)state;
    assert_true(repays(job_of(HST_JOB_SIMULATE, "rdts", 100000, 1024), 16));
    assert_false(repays(job_of(HST_JOB_SIMULATE, "rdts", 1000, 1024), 16));
    assert_true(repays(job_of(HST_JOB_SIMULATE, "rdts", 2000, 1024), 1));
    hst_job direct = job_of(HST_JOB_DIFF, "direct", 1, 100000000);
    assert_false(repays(direct, 16));
    direct.window = 10000;
    assert_true(repays(direct, 16));
}

static void a_name_is_not_taken_for_a_part_of_another(void **state)
{
    (void)state;
    assert_true(repays(job_of(HST_JOB_SIMULATE, "cts", 100000, 1024), 16));
    assert_false(repays(job_of(HST_JOB_SIMULATE, "dts", 100000, 1024), 16));
    assert_false(repays(job_of(HST_JOB_SIMULATE, "rdt", 100000, 1024), 16));
}

static void values_that_are_not_kept_do_not_cross_the_bus(void **state)
{
    (void)state;
    hst_job job = job_of(HST_JOB_SIMULATE, "gbm", 100000, 1024);
    job.may_repeat = true;
    assert_false(repays(job, 16));
    job.kept = 1;
    assert_true(repays(job, 16));
    job.may_repeat = false;
    assert_false(repays(job, 16));
}

static void one_serial_path_stays_on_the_cpu(void **state)
{
    (void)state;
    assert_false(repays(job_of(HST_JOB_SIMULATE, "cir", 1, HST_MAX_STEPS), 1));
}

static void shards_agree_whatever_their_threads(void **state)
{
    (void)state;
    int on_gpu = 0;
    int sizes = 0;
    for (int64_t paths = 1; paths < INT64_C(1) << 40; paths *= 2, sizes++) {
        hst_job job = job_of(HST_JOB_SIMULATE, "rdts", paths, 1024);
        job.is_shard = true;
        job.kept = 1;
        assert_int_equal(repays(job, 1), repays(job, 1024));
        on_gpu += repays(job, 1);
    }
    assert_in_range(on_gpu, 1, sizes - 1);
}

static void a_bad_job_is_refused(void **state)
{
    (void)state;
    hst_device *device = NULL;
    hst_job job = job_of(HST_JOB_DIFF, NULL, INT64_MAX, -1);
    assert_fails(hst_device_choose("auto", &job, &device, &test_error), HST_INVALID, "negative");
    job = job_of(99, NULL, 1, 1);
    assert_fails(hst_device_choose("cpu", &job, &device, &test_error), HST_INVALID, "out of range");
    assert_false(hst_job_repays_gpu(&job) || hst_job_repays_gpu(NULL));
}

static void arrays_stay_on_their_device(void **state)
{
    (void)state;
    hst_device *device = NULL;
    hst_job job = job_of(HST_JOB_DIFF, NULL, 1, 1);
    assert_ok(hst_device_choose("auto", &job, &device, &test_error));
    assert_string_equal(hst_device_name(device), "cpu");
    if (hst_device_open("opencl", &job.home, &test_error) == HST_UNSUPPORTED)
        skip();
    const char *names[] = {"auto", "opencl", "opencl:0"};
    for (int i = 0; i < 3; i++) {
        assert_ok(hst_device_choose(names[i], &job, &device, &test_error));
        assert_ptr_equal(device, job.home);
    }
    assert_fails(hst_device_choose("cpu", &job, &device, &test_error), HST_INVALID,
                 "device is 'cpu', but an array is on opencl:0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(light_work_never_repays_the_bus),
        cmocka_unit_test(heavy_work_repays_it_once_it_repays_the_start),
        cmocka_unit_test(a_name_is_not_taken_for_a_part_of_another),
        cmocka_unit_test(values_that_are_not_kept_do_not_cross_the_bus),
        cmocka_unit_test(one_serial_path_stays_on_the_cpu),
        cmocka_unit_test(shards_agree_whatever_their_threads),
        cmocka_unit_test(a_bad_job_is_refused),
        cmocka_unit_test(arrays_stay_on_their_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
