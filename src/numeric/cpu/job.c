#include "numeric/cpu/job.h"

#include "base/context.h"
#include "base/error.h"
#include "base/float_mode.h"
#include "base/size.h"
#include "device/array.h"
#include "device/cpu/pool.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* The least work that is worth waking a thread for. */
    VALUES_PER_TASK = 1 << 16,
    /* Long transforms run on fewer threads, so that memory does not grow with the cores. */
    ALL_SCRATCH_BYTES = 256 << 20,
    /* A spare page between the threads' scratch stops the prefetcher from causing false sharing. */
    PAGE_BYTES = 4096,
};

void hst_shared_start(hst_shared *shared, void *tables, void (*destroy)(void *tables))
{
    atomic_init(&shared->holders, 1);
    shared->tables = tables;
    shared->destroy = destroy;
}

void hst_shared_release(hst_shared *shared)
{
    if (atomic_fetch_sub(&shared->holders, 1) == 1)
        shared->destroy(shared->tables);
}

typedef struct queued_job {
    hst_cpu_job job;
    int64_t items_per_task;
    int workers;
    char *scratch;
    max_align_t arguments[];
} queued_job;

static void run_task(void *context, int64_t task, int worker)
{
    const queued_job *queued = context;
    const hst_cpu_job *job = &queued->job;
    int64_t end = hst_min((task + 1) * queued->items_per_task, job->items);
    hst_float_mode mode;
    hst_float_mode_enter(&mode);
    for (int64_t item = task * queued->items_per_task; item < end; item++)
        job->run(job->shared ? job->shared->tables : NULL, queued->arguments, item,
                 queued->scratch + worker * job->scratch_bytes);
    hst_float_mode_leave(&mode);
}

static hst_status run_tasks(void *context, hst_error *error)
{
    (void)error;
    queued_job *queued = context;
    hst_parallel_for(hst_divide_up(queued->job.items, queued->items_per_task), queued->workers,
                     run_task, queued);
    return HST_OK;
}

static hst_status run_job(void *context, hst_error *error)
{
    const queued_job *queued = context;
    return hst_call_in_context(queued->job.stack_bytes, run_tasks, context, error);
}

static void release_job(void *context)
{
    queued_job *queued = context;
    if (queued->job.shared)
        hst_shared_release(queued->job.shared);
    free(queued);
}

hst_status hst_cpu_job_use(hst_buffer *buffer, hst_stream *stream, hst_error *error)
{
    if (!buffer)
        return HST_OK;
    hst_array view = hst_buffer_matrix(buffer, HST_U8, 1, hst_buffer_size(buffer));
    return hst_array_use(&view, stream, error);
}

hst_status hst_cpu_job_queue(hst_device *device, const hst_cpu_job *job, hst_stream *stream,
                             hst_error *error)
{
    if (job->items == 0)
        return HST_OK;
    int64_t items_per_task = hst_max(1, VALUES_PER_TASK / job->item_values);
    int64_t scratch_bytes = hst_round_up(hst_max(1, job->scratch_bytes), PAGE_BYTES);
    int64_t workers = hst_min(hst_pool_threads(), hst_divide_up(job->items, items_per_task));
    workers = hst_min(workers, hst_max(1, ALL_SCRATCH_BYTES / scratch_bytes));
    if (workers > 1)
        scratch_bytes += PAGE_BYTES;

    HST_SCOPED(buffer) scratch = NULL;
    HST_TRY(hst_buffer_create(device, workers * scratch_bytes, stream, &scratch, error));
    HST_TRY(hst_cpu_job_use(scratch, stream, error));
    queued_job *queued = malloc(sizeof *queued + job->argument_bytes);
    if (!queued)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory to queue work");
    *queued = (queued_job){*job, items_per_task, (int)workers, hst_buffer_data(scratch)};
    queued->job.scratch_bytes = scratch_bytes;
    memcpy(queued->arguments, job->arguments, job->argument_bytes);
    if (job->shared)
        atomic_fetch_add(&job->shared->holders, 1);
    return hst_stream_run(stream, run_job, release_job, queued, error);
}
