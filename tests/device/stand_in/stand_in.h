/* A stand-in for libcuda over host memory. It runs no kernel and says nothing of a real GPU; it
 * lets a test see which calls the runtime makes, and make memory run out. */
#ifndef HST_TESTS_STAND_IN_H
#define HST_TESTS_STAND_IN_H

#include <stddef.h>

typedef struct stand_in_state {
    size_t free_bytes;
    int calls;         /* that need a context */
    int context_depth; /* pushes less pops */
    unsigned fault;    /* what a stream's wait gives */
} stand_in_state;

enum { STAND_IN_BYTES = 64 << 20 };

#endif
