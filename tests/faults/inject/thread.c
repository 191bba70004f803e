/* Threads that cannot be started, and a count of those that nobody has joined. */
#include "fault.h"
#include "wrap.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_long held;

long held_threads(void)
{
    return held;
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes,
     void *(*function)(void *), void *context)
{
    if (fault_strikes(FAULT_THREAD, "pthread_create"))
        return EAGAIN;
    int code = __real_pthread_create(thread, attributes, function, context);
    held += code == 0;
    return code;
}

WRAP(int, pthread_join, pthread_t thread, void **result)
{
    held--;
    return __real_pthread_join(thread, result);
}

WRAP(int, pthread_detach, pthread_t thread)
{
    held--;
    return __real_pthread_detach(thread);
}
