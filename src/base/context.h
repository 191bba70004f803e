/* Running code that must not depend on how the caller's thread was set up. */
#ifndef HST_BASE_CONTEXT_H
#define HST_BASE_CONTEXT_H

#include <hurstle/status.h>

/* Calls `task` in the default floating-point environment, with at least `stack_bytes` of stack,
 * which is at most half of HST_THREAD_STACK_BYTES. If the caller has less left, as musl's threads
 * and coroutines do, the task runs on a new thread while the caller waits. Returns the task's
 * status, or HST_OUT_OF_MEMORY if that thread cannot start. */
hst_status hst_call_in_context(size_t stack_bytes,
                               hst_status (*task)(void *arguments, hst_error *error),
                               void *arguments, hst_error *error);

#endif
