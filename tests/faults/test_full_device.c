/* Takes all of a CUDA card's memory, or the stand-in's, and gives it back a little at a time. Each
 * job says that it is out of memory until it has enough, and then gives its usual results. Other
 * programs on the card may fail meanwhile. */
#include "jobs/job.h"
#include "setting.h"
#include "support/check.h"

#include <string.h>

enum { MIN_BYTES = 512, MAX_BLOCKS = 1 << 16 };

static setting where;
static hst_buffer *blocks[MAX_BLOCKS];
static int block_count;

static hst_memory_info describe_memory(hst_device *device)
{
    hst_memory_info info = {.size = sizeof info};
    assert_ok(hst_memory_describe(device, HST_MEMORY_DEVICE, &info, &test_error));
    return info;
}

/* With ever smaller blocks, each up to a sixteenth of what may be left. */
static void fill(hst_device *device)
{
    hst_device_info info = {.size = sizeof info};
    assert_ok(hst_device_describe(device, &info, &test_error));
    for (int64_t left = info.total_bytes;;) {
        int64_t bytes = MIN_BYTES;
        while (bytes * 32 <= left)
            bytes *= 2;
        assert_true(block_count < MAX_BLOCKS);
        hst_status status =
            hst_buffer_create(device, bytes, NULL, &blocks[block_count], &test_error);
        if (status == HST_OK) {
            block_count++;
            left -= bytes;
            continue;
        }
        assert_fails(status, HST_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY");
        if (bytes == MIN_BYTES)
            return;
        left = bytes;
    }
}

/* Each time as much again as has been given back so far. */
static void give_back(hst_device *device, int64_t *given)
{
    assert_true(block_count > 0);
    for (int64_t goal = 2 * *given + 1; *given < goal && block_count > 0;) {
        *given += hst_buffer_size(blocks[--block_count]);
        hst_buffer_free(blocks[block_count]);
    }
    assert_ok(hst_memory_trim(device, &test_error));
}

static void assert_recovers(const job *what)
{
    job_run run = {.device_name = where.device_name};
    if (job_do(what, &run) != HST_OK)
        fail_msg("%s: %s", what->name, run.error.message);
    hst_digest usual = hst_hash_finish(&run.results);
    fill(run.device);
    int64_t filled = describe_memory(run.device).used_bytes;
    int64_t given = 0;
    for (hst_status status; (status = job_do(what, &run)) != HST_OK;) {
        if (status != HST_OUT_OF_MEMORY || !strstr(run.error.message, "CUDA_ERROR_OUT_OF_MEMORY"))
            fail_msg("%s gave %s: %s", what->name, hst_status_name(status), run.error.message);
        assert_int_equal(describe_memory(run.device).used_bytes, filled - given);
        give_back(run.device, &given);
    }
    assert_true(given > 0);
    hst_digest results = hst_hash_finish(&run.results);
    if (!where.is_stand_in)
        assert_memory_equal(&results, &usual, sizeof usual);
}

static int empty(void **state)
{
    (void)state;
    while (block_count > 0)
        hst_buffer_free(blocks[--block_count]);
    return 0;
}

static void each_job_fails_cleanly_and_then_works(void **state)
{
    for (const job *what = jobs; what < jobs + job_count; what++) {
        if (!what->is_host_only)
            assert_recovers(what);
        empty(state);
    }
}

int main(int argc, char **argv)
{
    where = setting_enter(argc > 1 ? argv[1] : "stand_in");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(each_job_fails_cleanly_and_then_works, empty)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
