/* The workspaces are a list that only grows, each with a flag. It takes no lock, so a fork in the
 * middle of another thread's run cannot leave the child waiting. */
#include "numeric/cpu/workspaces.h"

#include "base/error.h"
#include "base/size.h"
#include "device/cpu/pool.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Long series run on fewer threads, so that memory does not grow with the cores. */
enum { VALUES_AT_ONCE = 1 << 25 };

typedef struct hst_workspace {
    struct hst_workspace *next;
    atomic_bool in_use;
    max_align_t contents[];
} hst_workspace;

typedef struct task_loop {
    hst_workspaces *workspaces;
    hst_task_function *function;
    const void *context;
    hst_workspace **of_worker;
    _Atomic hst_status status;
    hst_error *error;
} task_loop;

static hst_workspace *acquire(hst_workspaces *workspaces)
{
    for (hst_workspace *one = atomic_load(&workspaces->first); one; one = one->next)
        if (!atomic_exchange(&one->in_use, true))
            return one;
    hst_workspace *made = calloc(1, sizeof *made + workspaces->bytes);
    if (!made)
        return NULL;
    atomic_init(&made->in_use, true);
    while (!atomic_compare_exchange_weak(&workspaces->first, &made->next, made))
        continue;
    return made;
}

static void run_task(void *context, int64_t task, int worker)
{
    task_loop *loop = context;
    if (atomic_load(&loop->status) != HST_OK)
        return;
    if (!loop->of_worker[worker])
        loop->of_worker[worker] = acquire(loop->workspaces);
    hst_workspace *workspace = loop->of_worker[worker];
    hst_error error;
    hst_status status = workspace ? loop->function(loop->context, task, workspace->contents, &error)
                                  : HST_FAIL_MEMORY(&error, "a thread's workspace");
    hst_status none = HST_OK;
    if (status != HST_OK && atomic_compare_exchange_strong(&loop->status, &none, status))
        hst_error_set(loop->error, status, "%s", error.message);
}

hst_status hst_workspaces_run(hst_workspaces *workspaces, int64_t tasks, int workers,
                              hst_task_function *function, const void *context, hst_error *error)
{
    hst_workspace *of_worker[HST_MAX_THREADS];
    memset((void *)of_worker, 0, (size_t)workers * sizeof(hst_workspace *));
    task_loop loop = {workspaces, function, context, of_worker, HST_OK, error};
    hst_parallel_for(tasks, workers, run_task, &loop);
    for (int worker = 0; worker < workers; worker++)
        if (of_worker[worker])
            atomic_store(&of_worker[worker]->in_use, false);
    return atomic_load(&loop.status);
}

void hst_workspaces_free(hst_workspaces *workspaces)
{
    for (hst_workspace *one = atomic_exchange(&workspaces->first, NULL), *next; one; one = next) {
        next = one->next;
        /* After a fork, one that is in use belongs to a thread that stopped halfway. */
        if (!atomic_load(&one->in_use))
            workspaces->clear(one->contents);
        free(one);
    }
}

int hst_workers_for(int64_t tasks, int64_t values)
{
    int64_t most = hst_min(hst_pool_threads(), VALUES_AT_ONCE / hst_max(1, values));
    return (int)hst_max(1, hst_min(tasks, most));
}
