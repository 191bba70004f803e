/* The process's pool of worker threads. */
#ifndef HST_DEVICE_CPU_POOL_H
#define HST_DEVICE_CPU_POOL_H

#include <stdint.h>

enum { HST_MAX_THREADS = 1024 };

/* How many threads to use, the caller's included. It may change between calls, so read it once,
 * size the workers' scratch by it, and pass it as `max_workers`. */
int hst_pool_threads(void);

/* Calls `body` for each index below `count`, handing them out in order as workers come free, and
 * returns when all are done. `worker` is below `max_workers`, and no two calls of one loop that run
 * at once share it. The caller takes part, and alone if `count` or `max_workers` is 1. It may be
 * called from several threads, from inside a body, and after fork. */
void hst_parallel_for(int64_t count, int max_workers,
                      void (*body)(void *context, int64_t index, int worker), void *context);

#endif
