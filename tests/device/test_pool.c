#include "base/clock.h"
#include "base/machine.h"
#include "device/cpu/pool.h"
#include "harness.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

enum { MAX_INTEGER = 1009, WORKERS = 5 };

typedef struct tally {
    int workers;
    atomic_int calls[MAX_INTEGER];
    atomic_bool is_busy[WORKERS];
    atomic_bool is_wrong;
} tally;

static void count_call(void *context, int64_t index, int worker)
{
    tally *counts = context;
    if (worker < 0 || worker >= counts->workers ||
        atomic_exchange(&counts->is_busy[worker], true)) {
        atomic_store(&counts->is_wrong, true);
        return;
    }
    if (index % 100 == 0)
        usleep(100);
    atomic_fetch_add(&counts->calls[index], 1);
    atomic_store(&counts->is_busy[worker], false);
}

static bool calls_each_index_once(int count, int workers)
{
    tally counts = {.workers = workers};
    hst_parallel_for(count, workers, count_call, &counts);
    for (int i = 0; i < MAX_INTEGER; i++)
        if (atomic_load(&counts.calls[i]) != (i < count))
            return false;
    return !atomic_load(&counts.is_wrong);
}

static void each_index_is_called_once_by_a_worker_in_range(void **state)
{
    (void)state;
    const int counts[] = {0, 1, 2, WORKERS, MAX_INTEGER};
    for (int workers = WORKERS; workers >= 1; workers--)
        for (size_t i = 0; i < sizeof counts / sizeof *counts; i++)
            assert_true(calls_each_index_once(counts[i], workers));
}

static void run_inner_loop(void *context, int64_t index, int worker)
{
    (void)index;
    (void)worker;
    if (calls_each_index_once(MAX_INTEGER, 3))
        atomic_fetch_add((atomic_int *)context, 1);
}

static hst_status run_nested_loops(int number, void *context)
{
    (void)number;
    hst_parallel_for(10, 4, run_inner_loop, context);
    return HST_OK;
}

static void loops_nest_and_run_from_several_threads(void **state)
{
    (void)state;
    atomic_int right = 0;
    assert_threads_succeed(run_nested_loops, &right);
    assert_int_equal(atomic_load(&right), 40);
}

typedef struct meeting {
    atomic_int arrived;
    atomic_int met;
    atomic_int deaf;
} meeting;

static void meet(void *context, int64_t index, int worker)
{
    (void)index;
    meeting *all = context;
    atomic_fetch_add(&all->arrived, 1);
    for (double end = hst_clock_seconds() + 30;
         atomic_load(&all->arrived) < WORKERS && hst_clock_seconds() < end;)
        usleep(100);
    atomic_fetch_add(&all->met, atomic_load(&all->arrived) == WORKERS);
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    atomic_fetch_add(&all->deaf, worker > 0 && sigismember(&blocked, SIGINT));
}

static bool all_workers_meet(void)
{
    meeting all = {0};
    hst_parallel_for(WORKERS, WORKERS, meet, &all);
    return atomic_load(&all.met) == WORKERS && atomic_load(&all.deaf) == WORKERS - 1;
}

static void workers_run_at_once_and_take_no_signals(void **state)
{
    (void)state;
    assert_true(all_workers_meet());
}

typedef struct crowd {
    atomic_int inside;
    atomic_bool was_over_two;
} crowd;

static void linger(void *context, int64_t index, int worker)
{
    (void)index;
    (void)worker;
    crowd *all = context;
    if (atomic_fetch_add(&all->inside, 1) >= 2)
        atomic_store(&all->was_over_two, true);
    usleep(1000);
    atomic_fetch_sub(&all->inside, 1);
}

static void linger_in_a_loop(void *context, int64_t index, int worker)
{
    (void)index;
    (void)worker;
    hst_parallel_for(20, hst_pool_threads(), linger, context);
}

static void nested_loops_keep_to_a_lowered_count_of_threads(void **state)
{
    (void)state;
    crowd all = {0};
    assert_true(all_workers_meet());
    assert_ok(hst_cpu_set_threads(2, &test_error));
    hst_parallel_for(2, hst_pool_threads(), linger_in_a_loop, &all);
    assert_ok(hst_cpu_set_threads(0, &test_error));
    assert_false(atomic_load(&all.was_over_two));
}

static void a_child_gets_workers_of_its_own(void **state)
{
    (void)state;
#if defined(__SANITIZE_THREAD__)
    skip(); /* it takes the child's new threads for the parent's, and aborts */
#endif
    assert_true(all_workers_meet());
    assert_child_succeeds(start_child(all_workers_meet));
}

static void the_count_of_threads_can_be_set(void **state)
{
    (void)state;
    assert_ok(hst_cpu_set_threads(7, &test_error));
    assert_fails(hst_cpu_set_threads(-1, &test_error), HST_INVALID, "-1");
    assert_fails(hst_cpu_set_threads(1025, &test_error), HST_INVALID, "1025");
    assert_int_equal(hst_pool_threads(), 7);
    assert_ok(hst_cpu_set_threads(0, &test_error));
    assert_int_equal(hst_pool_threads(), hst_machine_cores());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_index_is_called_once_by_a_worker_in_range),
        cmocka_unit_test(loops_nest_and_run_from_several_threads),
        cmocka_unit_test(workers_run_at_once_and_take_no_signals),
        cmocka_unit_test(nested_loops_keep_to_a_lowered_count_of_threads),
        cmocka_unit_test(a_child_gets_workers_of_its_own),
        cmocka_unit_test(the_count_of_threads_can_be_set),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
