/* Loops wait in a list, and an idle worker joins any that has indices left and room for it. Each
 * loop's caller works on it too, so a loop ends even if no worker ever comes. */
#include "device/cpu/pool.h"

#include "base/error.h"
#include "base/machine.h"
#include "base/size.h"
#include "base/thread.h"

#include <hurstle/device.h>

#include <stdatomic.h>

typedef struct loop {
    struct loop *next;
    void (*body)(void *context, int64_t index, int worker);
    void *context;
    int64_t count;
    int max_workers;
    int max_busy; /* workers on all loops, so that one inside another takes no more threads */
    int joined;   /* workers so far, the caller included */
    int working;  /* those that are still at it, the caller left out */
    _Atomic uint64_t taken;
} loop;

static struct {
    hst_mutex lock;
    hst_condition has_work;
    hst_condition has_finished;
    loop *loops;
    int workers;
    int busy;
} pool = {HST_MUTEX_INIT, HST_CONDITION_INIT, HST_CONDITION_INIT, NULL, 0, 0};

static hst_once watching = HST_ONCE_INIT;
static atomic_int chosen_threads;
static atomic_int default_threads;

static void lock_pool(void)
{
    hst_lock(&pool.lock);
}

static void unlock_pool(void)
{
    hst_unlock(&pool.lock);
}

/* The child has none of the workers, and may be given other cores. */
static void reset_in_child(void)
{
    unlock_pool();
    hst_condition_init(&pool.has_work);
    hst_condition_init(&pool.has_finished);
    pool.loops = NULL;
    pool.workers = pool.busy = 0;
    atomic_store(&default_threads, 0);
}

static void watch_forks(void)
{
    hst_at_fork(lock_pool, unlock_pool, reset_in_child);
}

hst_status hst_cpu_set_threads(int threads, hst_error *error)
{
    if (threads < 0 || threads > HST_MAX_THREADS)
        return HST_FAIL(error, HST_INVALID, "threads is %d; use 1 to %d, or 0 for every core",
                        threads, HST_MAX_THREADS);
    atomic_store(&chosen_threads, threads);
    return HST_OK;
}

int hst_pool_threads(void)
{
    int threads = atomic_load(&chosen_threads);
    if (threads == 0)
        threads = atomic_load(&default_threads);
    if (threads == 0) {
        hst_run_once(&watching, watch_forks);
        threads = (int)hst_min(hst_machine_cores(), HST_MAX_THREADS);
        atomic_store(&default_threads, threads);
    }
    return threads;
}

static void run(loop *job, int worker)
{
    for (;;) {
        uint64_t index = atomic_fetch_add_explicit(&job->taken, 1, memory_order_relaxed);
        if (index >= (uint64_t)job->count)
            return;
        job->body(job->context, (int64_t)index, worker);
    }
}

static loop *find_work(void)
{
    loop *job = pool.loops;
    while (job && (job->joined == job->max_workers || pool.busy >= job->max_busy ||
                   atomic_load(&job->taken) >= (uint64_t)job->count))
        job = job->next;
    return job;
}

static void *work(void *context)
{
    (void)context;
    lock_pool();
    for (;;) {
        loop *job = find_work();
        if (!job) {
            hst_condition_wait(&pool.has_work, &pool.lock);
            continue;
        }
        int worker = job->joined++;
        job->working++;
        pool.busy++;
        unlock_pool();
        run(job, worker);
        lock_pool();
        pool.busy--;
        if (--job->working == 0)
            hst_wake_all(&pool.has_finished);
    }
    return NULL;
}

static void offer(loop *job)
{
    hst_run_once(&watching, watch_forks);
    int helpers = job->max_workers - 1;
    lock_pool();
    job->next = pool.loops;
    pool.loops = job;
    for (hst_thread thread; pool.workers < helpers && hst_thread_start(&thread, work, NULL);) {
        hst_thread_detach(thread);
        pool.workers++;
    }
    bool needs_all = helpers >= pool.workers;
    unlock_pool();
    if (needs_all)
        hst_wake_all(&pool.has_work);
    else
        for (int i = 0; i < helpers; i++)
            hst_wake_one(&pool.has_work);
}

static void withdraw(loop *job)
{
    lock_pool();
    loop **link = &pool.loops;
    while (*link && *link != job)
        link = &(*link)->next;
    if (*link)
        *link = job->next;
    while (job->working > 0)
        hst_condition_wait(&pool.has_finished, &pool.lock);
    unlock_pool();
}

void hst_parallel_for(int64_t count, int max_workers,
                      void (*body)(void *context, int64_t index, int worker), void *context)
{
    int workers = (int)hst_min(count, hst_min(max_workers, HST_MAX_THREADS));
    if (count <= 1 || workers <= 1) {
        for (int64_t index = 0; index < count; index++)
            body(context, index, 0);
        return;
    }
    loop job = {.body = body,
                .context = context,
                .count = count,
                .max_workers = workers,
                .max_busy = (int)hst_max(workers, hst_pool_threads()) - 1,
                .joined = 1};
    offer(&job);
    run(&job, 0);
    withdraw(&job);
}
