/* Makes calls fail on purpose. The linker routes the library's and the command's calls through the
 * wrappers in this folder, each of which asks here whether its turn has come. */
#ifndef HST_TESTS_FAULT_H
#define HST_TESTS_FAULT_H

#include <stdbool.h>
#include <stdint.h>

typedef enum fault_kind {
    FAULT_MEMORY,    /* an allocation is refused */
    FAULT_PIECE,     /* so is a piece of an arena, as if it had needed a new block */
    FAULT_THREAD,    /* a thread cannot be started */
    FAULT_DRIVER,    /* a call to CUDA, NVRTC or OpenCL fails */
    FAULT_DISK,      /* a call that takes room on a disk finds none */
    FAULT_INTERRUPT, /* SIGINT comes straight after such a call */
    FAULT_KILL,      /* or SIGKILL does */
    FAULT_KINDS,
} fault_kind;

extern const char *const fault_names[FAULT_KINDS];

/* A point is a call that can fail in the armed way. They are counted from 1, over all threads. */
typedef struct fault {
    fault_kind kind;
    long point; /* 0 only counts them */
    bool lasts; /* every later point fails too */
} fault;

void fault_arm(fault plan);
void fault_disarm(void);

/* For the wrappers: counts a point, and says whether `call` is to fail. */
bool fault_strikes(fault_kind kind, const char *call);

/* Since the fault was armed: the points passed, and the first call that failed, or NULL. */
long fault_points(void);
const char *fault_struck(void);

/* After a run that only counted: a hash of the nearest callers of one of its first points. */
enum { FAULT_MAX_SITES = 1 << 14 };
uint64_t fault_site(long point);

/* What the wrapped code holds now. */
long held_allocations(void);
long held_threads(void); /* neither joined nor detached */
long held_driver_objects(void);
long downloads_in_flight(void); /* queued on OpenCL since the last wait */

#endif
