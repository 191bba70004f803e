/* A stand-in for libcuda over host memory. It runs no kernel and says nothing of a real GPU; it
 * lets a test see which calls the runtime makes, and make memory run out. */
#ifndef HST_TESTS_STAND_IN_H
#define HST_TESTS_STAND_IN_H

#include <stdint.h>

typedef struct stand_in_state {
    _Atomic long free_bytes;
    _Atomic int calls;    /* that need a context */
    unsigned fault;       /* what a stream's wait gives, and watching a graph */
    unsigned query_fault; /* and what a query of it gives */
    _Atomic int waits;    /* for a stream */
    uint64_t capture;     /* the number of the capture that every stream but NULL is in, or 0 */
    int violations;       /* calls that would have ruined it */
    /* What the latest graph calls when it is destroyed. */
    void (*end_graph)(void *context);
    void *graph_context;
} stand_in_state;

/* The library exports this as `stand_in`, and each thread's pushes of a context, less its pops, as
 * the int `context_depth`. */

enum { STAND_IN_BYTES = 64 << 20 };

#endif
