/* Threads, locks and fork. */
#ifndef HST_BASE_THREAD_H
#define HST_BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

typedef pthread_t hst_thread;
typedef pthread_mutex_t hst_mutex;
typedef pthread_cond_t hst_condition;
typedef pthread_once_t hst_once;

#define HST_MUTEX_INIT PTHREAD_MUTEX_INITIALIZER
#define HST_CONDITION_INIT PTHREAD_COND_INITIALIZER
#define HST_ONCE_INIT PTHREAD_ONCE_INIT

/* Neither a mutex nor a condition needs to be destroyed. */
static inline void hst_mutex_init(hst_mutex *mutex)
{
    pthread_mutex_init(mutex, NULL);
}

static inline void hst_lock(hst_mutex *mutex)
{
    pthread_mutex_lock(mutex);
}

static inline void hst_unlock(hst_mutex *mutex)
{
    pthread_mutex_unlock(mutex);
}

static inline void hst_condition_init(hst_condition *condition)
{
    pthread_cond_init(condition, NULL);
}

static inline void hst_condition_wait(hst_condition *condition, hst_mutex *mutex)
{
    pthread_cond_wait(condition, mutex);
}

static inline void hst_wake_one(hst_condition *condition)
{
    pthread_cond_signal(condition);
}

static inline void hst_wake_all(hst_condition *condition)
{
    pthread_cond_broadcast(condition);
}

static inline void hst_run_once(hst_once *once, void (*function)(void))
{
    pthread_once(once, function);
}

/* Whatever the system's default, which may be 128 KiB. A stage's locals alone may take 256 KiB. */
enum { HST_THREAD_STACK_BYTES = 8 << 20 };

/* The thread blocks every signal that can be sent to it, so those reach the program's own. */
bool hst_thread_start(hst_thread *thread, void *(*function)(void *context), void *context);
void hst_thread_join(hst_thread thread);
void hst_thread_detach(hst_thread thread);

/* Calls `function`, and meanwhile gives threads that other libraries start at least as large a
 * stack. */
void hst_with_large_default_stack(void (*function)(void));

/* A number, never 0, that is different in the child of a fork. */
unsigned hst_fork_generation(void);

/* Runs `before` ahead of every fork, and the others after it. */
void hst_at_fork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));

#endif
