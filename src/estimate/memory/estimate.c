/* Checks a call, and shares its series among the threads. */
#include "base/error.h"
#include "base/size.h"
#include "device/cpu/pool.h"
#include "estimate/memory/memory.h"
#include "estimate/memory/method.h"
#include "estimate/unitroot/sample.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

enum {
    /* Enough work that threads seldom meet at the queue or in the results. */
    VALUES_A_TASK = 1 << 13,
    /* Transforms take several times the room that hst_sample_workers reckons with. */
    COPIES = 4,
};

typedef struct job {
    hst_array rows;
    int64_t rows_a_task;
    hst_memory **estimators; /* one a worker */
    hst_estimate_result *results;
    hst_estimate_curve *curves;
    atomic_bool out_of_memory;
} job;

static void run_task(void *context, int64_t task, int worker)
{
    job *all = context;
    int64_t end = hst_min((task + 1) * all->rows_a_task, all->rows.shape[0]);
    for (int64_t row = task * all->rows_a_task; row < end && !all->out_of_memory; row++)
        if (hst_memory_estimate(all->estimators[worker], &all->rows, row, all->results + row,
                                all->curves ? all->curves + row : NULL, NULL) != HST_OK)
            all->out_of_memory = true;
}

static hst_status run_job(job *all, const hst_estimate_options *options, hst_error *error)
{
    int64_t length = all->rows.shape[1];
    if (all->rows.shape[0] == 0)
        return HST_OK;
    if (!all->results)
        return HST_FAIL_NULL(error, "the array of results");
    all->rows_a_task = hst_divide_up(VALUES_A_TASK, hst_max(1, length));
    int64_t tasks = hst_divide_up(all->rows.shape[0], all->rows_a_task);
    int workers = hst_sample_workers(tasks, COPIES * hst_min(length, INT64_MAX / COPIES));
    all->estimators = calloc((size_t)workers, sizeof(hst_memory *));
    if (!all->estimators)
        return HST_FAIL_MEMORY(error, "the estimators");
    hst_status status = HST_OK;
    for (int worker = 0; status == HST_OK && worker < workers; worker++)
        status = hst_memory_create(options, &all->estimators[worker], error);
    if (status == HST_OK)
        hst_parallel_for(tasks, workers, run_task, all);
    for (int worker = 0; worker < workers; worker++)
        hst_memory_free(all->estimators[worker]);
    free(all->estimators);
    if (all->out_of_memory)
        return HST_FAIL(error, HST_OUT_OF_MEMORY,
                        "no host memory to estimate from %" PRId64 " values", length);
    return status;
}

hst_status hst_estimate_run(const hst_estimate_options *options, const hst_array *series,
                            hst_estimate_result *results, hst_estimate_curve *curves,
                            hst_error *error)
{
    hst_estimate_options checked;
    HST_TRY(hst_estimate_options_read(options, &checked, error));
    job all = {.results = results, .curves = curves};
    void *copy = NULL;
    hst_status status = hst_sample_rows(series, &all.rows, &copy, error);
    if (status == HST_OK)
        status = run_job(&all, options, error);
    free(copy);
    return status;
}
