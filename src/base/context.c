#include "base/context.h"

#include "base/error.h"
#include "base/float_mode.h"
#include "base/thread.h"

#include <stdint.h>

typedef struct call {
    hst_status (*task)(void *arguments, hst_error *error);
    void *arguments;
    hst_error *error;
    hst_status status;
} call;

typedef struct address_range {
    uintptr_t low;
    uintptr_t high;
} address_range;

/* Where the system cannot tell, as without /proc, the stack is taken to be large. */
static address_range find_stack(void)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return (address_range){0, UINTPTR_MAX};
    void *low = NULL;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &low, &size);
    pthread_attr_destroy(&attributes);
    return (address_range){(uintptr_t)low, (uintptr_t)low + size};
}

/* 0 on a stack that is not the thread's own, whose size nothing tells. */
static size_t stack_left(void)
{
    static _Thread_local address_range stack;
    if (stack.high == 0)
        stack = find_stack();
    const uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    return here > stack.low && here < stack.high ? here - stack.low : 0;
}

static void *run(void *context)
{
    call *pending = context;
    hst_float_mode mode;
    hst_float_mode_enter(&mode);
    pending->status = pending->task(pending->arguments, pending->error);
    hst_float_mode_leave(&mode);
    return NULL;
}

hst_status hst_call_in_context(size_t stack_bytes,
                               hst_status (*task)(void *arguments, hst_error *error),
                               void *arguments, hst_error *error)
{
    call pending = {task, arguments, error, HST_OK};
    hst_thread thread;
    if (stack_bytes == 0 || stack_left() >= stack_bytes)
        run(&pending);
    else if (hst_thread_start(&thread, run, &pending))
        hst_thread_join(thread);
    else
        return HST_FAIL_MEMORY(error, "a thread with a larger stack");
    return pending.status;
}
