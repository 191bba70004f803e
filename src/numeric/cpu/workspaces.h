/* Sharing tasks among the pool's threads, each with a workspace that is kept for the next run. */
#ifndef HST_NUMERIC_CPU_WORKSPACES_H
#define HST_NUMERIC_CPU_WORKSPACES_H

#include <hurstle/status.h>

/* Set `bytes` and `clear`, and zero the rest. There come to be as many workspaces as threads that
 * work at once. Each starts as zeros, and a task makes in it whatever it lacks. */
typedef struct hst_workspaces {
    size_t bytes;
    void (*clear)(void *workspace); /* frees what a workspace holds */
    struct hst_workspace *_Atomic first;
} hst_workspaces;

typedef hst_status hst_task_function(const void *context, int64_t task, void *workspace,
                                     hst_error *error);

/* Runs each task below `tasks` on up to `workers` threads, and gives the first failure, after which
 * no task starts. Several threads may call it at once, also from inside a parallel loop. */
hst_status hst_workspaces_run(hst_workspaces *workspaces, int64_t tasks, int workers,
                              hst_task_function *function, const void *context, hst_error *error);

void hst_workspaces_free(hst_workspaces *workspaces);

/* How many threads to use when each holds a few copies of `values` values. */
int hst_workers_for(int64_t tasks, int64_t values);

#endif
