#include "fault.h"

#include <execinfo.h>
#include <stdatomic.h>
#include <string.h>

enum { FRAMES = 6, DRIVER_FRAMES = 12 };

const char *const fault_names[FAULT_KINDS] = {"memory", "piece",     "thread", "driver",
                                              "disk",   "interrupt", "kill"};

static _Atomic fault_kind armed = FAULT_KINDS;
static atomic_long target;
static atomic_bool lasts;
static atomic_long points;
static const char *_Atomic struck;
static _Atomic uint64_t sites[FAULT_MAX_SITES];

void fault_arm(fault plan)
{
    target = plan.point;
    lasts = plan.lasts;
    points = 0;
    struck = NULL;
    armed = plan.kind;
}

void fault_disarm(void)
{
    armed = FAULT_KINDS;
}

/* A driver is called from deep in the runtime, and a context is entered around every call alike.
 * Addresses count from this file's, so that a site is the same in every process. */
static void note_site(long point, const char *call)
{
    void *frames[DRIVER_FRAMES];
    int depth = armed == FAULT_DRIVER && !strstr(call, "cuCtx") ? DRIVER_FRAMES : FRAMES;
    uint64_t site = 0;
    for (int i = backtrace(frames, depth); i-- > 0;)
        site = (site + (uintptr_t)frames[i] - (uintptr_t)sites) * UINT64_C(0x9e3779b97f4a7c15);
    sites[point] = site;
}

bool fault_strikes(fault_kind kind, const char *call)
{
    if (kind != armed)
        return false;
    long point = ++points;
    if (target == 0 && point < FAULT_MAX_SITES)
        note_site(point, call);
    if (point == target)
        struck = call;
    return point == target || (lasts && point > target);
}

long fault_points(void)
{
    return points;
}

const char *fault_struck(void)
{
    return struck;
}

uint64_t fault_site(long point)
{
    return sites[point];
}
