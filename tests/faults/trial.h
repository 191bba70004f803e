/* One job under one fault, and what it must come to.
 *
 * A step may absorb the fault. Otherwise it gives the fault's status and a message that names the
 * cause. After a fault that strikes once, the step is taken again with the same handles, and the
 * job must then give its usual results. Under one that lasts, the job gives up and frees them.
 * Either way the job is then done again with no fault, and nothing may be left behind. */
#ifndef HST_TESTS_TRIAL_H
#define HST_TESTS_TRIAL_H

#include "inject/fault.h"
#include "jobs/job.h"
#include "setting.h"

enum { TRIAL_MAX_STEPS = 1024 };

typedef struct holdings {
    long allocations;
    long driver_objects;
    long threads;
    long descriptors;
} holdings;

/* What a job does when nothing fails. */
typedef struct census {
    hst_digest trail[TRIAL_MAX_STEPS]; /* of the results, as they stood at each step */
    hst_digest results;
    holdings held;
    long points;
    uint64_t sites[FAULT_MAX_SITES];
} census;

/* Both give NULL, or what went wrong. On the CPU and the stand-in each runs in a new process, so
 * that the fault also meets what is done only once, such as opening the device. */
const char *trial_count(const setting *where, const job *what, fault_kind kind, census *usual);
const char *trial_run(const setting *where, const job *what, fault chosen, const census *usual);

/* Whether the last trial's fault made a step fail. */
bool trial_step_failed(void);

#endif
