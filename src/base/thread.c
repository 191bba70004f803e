#include "base/thread.h"

#include <signal.h>

static hst_once watching = HST_ONCE_INIT;
/* Written only in a new child, which has one thread. */
static unsigned generation = 1;

bool hst_thread_start(hst_thread *thread, void *(*function)(void *context), void *context)
{
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    /* A thread's own faults must still reach the handler of a debugger or sanitizer. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGILL);
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0)
        return false;
    pthread_attr_setstacksize(&attributes, HST_THREAD_STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    int failure = pthread_create(thread, &attributes, function, context);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return failure == 0;
}

void hst_thread_join(hst_thread thread)
{
    pthread_join(thread, NULL);
}

void hst_thread_detach(hst_thread thread)
{
    pthread_detach(thread);
}

void hst_with_large_default_stack(void (*function)(void))
{
    pthread_attr_t defaults;
    if (pthread_getattr_default_np(&defaults) != 0) {
        function();
        return;
    }
    size_t usual = 0;
    pthread_attr_getstacksize(&defaults, &usual);
    const bool is_small = usual < HST_THREAD_STACK_BYTES;
    if (is_small && pthread_attr_setstacksize(&defaults, HST_THREAD_STACK_BYTES) == 0)
        pthread_setattr_default_np(&defaults);
    function();
    if (is_small && pthread_attr_setstacksize(&defaults, usual) == 0)
        pthread_setattr_default_np(&defaults);
    pthread_attr_destroy(&defaults);
}

void hst_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    pthread_atfork(before, in_parent, in_child);
}

static void count_fork(void)
{
    generation++;
}

static void watch_forks(void)
{
    hst_at_fork(NULL, NULL, count_fork);
}

unsigned hst_fork_generation(void)
{
    hst_run_once(&watching, watch_forks);
    return generation;
}
