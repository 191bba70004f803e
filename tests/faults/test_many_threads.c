/* Eight threads do every job at once, from a cold cache. On the CPU and the stand-in they also race
 * to open the device and to start its threads. */
#include "base/thread.h"
#include "jobs/job.h"
#include "setting.h"
#include "support/check.h"

#include <string.h>

enum { THREADS = 8, MAX_JOBS = 64 };

typedef struct worker {
    hst_thread thread;
    size_t first_job;
    const char *failed_job;
    job_run run;
    hst_digest results[MAX_JOBS];
} worker;

static setting where;
static pthread_barrier_t start;

/* Only one thread at a time may have the folder of certificates, which that job empties. */
static bool is_taken(const job *what)
{
    return (where.is_cpu || !what->is_host_only) && what->work != verify_safe;
}

static void do_jobs(worker *self)
{
    self->run.device_name = where.device_name;
    for (size_t i = 0; i < job_count && !self->failed_job; i++) {
        size_t index = (self->first_job + i) % job_count;
        /* The stand-in's memory has room for two of these at once: those of the first pair. */
        bool has_room =
            !where.is_stand_in || jobs[index].work != simulate_in_slices || self->first_job == 0;
        if (!is_taken(&jobs[index]) || !has_room)
            continue;
        if (job_do(&jobs[index], &self->run) != HST_OK)
            self->failed_job = jobs[index].name;
        self->results[index] = hst_hash_finish(&self->run.results);
    }
}

static void *work(void *context)
{
    pthread_barrier_wait(&start);
    do_jobs(context);
    return NULL;
}

static void each_gets_what_it_would_alone(void **state)
{
    (void)state;
    static worker workers[THREADS];
    static worker alone;
    assert_in_range(job_count, 1, MAX_JOBS);
    pthread_barrier_init(&start, NULL, THREADS);
    for (size_t i = 0; i < THREADS; i++) {
        /* Pairs of threads run abreast, and meet the others in different jobs. */
        workers[i].first_job = i / 2 * 2 * job_count / THREADS;
        assert_true(hst_thread_start(&workers[i].thread, work, &workers[i]));
    }
    for (size_t i = 0; i < THREADS; i++)
        hst_thread_join(workers[i].thread);
    do_jobs(&alone);
    assert_null(alone.failed_job);
    for (const worker *one = workers; one < workers + THREADS; one++) {
        if (one->failed_job)
            fail_msg("%s: %s", one->failed_job, one->run.error.message);
        for (size_t i = 0; i < job_count && !where.is_stand_in; i++)
            if (memcmp(&one->results[i], &alone.results[i], sizeof(hst_digest)) != 0)
                fail_msg("%s gave other results among threads", jobs[i].name);
    }
    assert_null(setting_litter());
}

int main(int argc, char **argv)
{
    where = setting_enter(argc > 1 ? argv[1] : "cpu");
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_gets_what_it_would_alone)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
