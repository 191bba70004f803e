/* Queueing a plan's work on the CPU: numbered items, shared among the pool's threads, each of which
 * has scratch memory of its own. */
#ifndef HST_NUMERIC_CPU_JOB_H
#define HST_NUMERIC_CPU_JOB_H

#include "device/device.h"

#include <stdatomic.h>

/* A reference count for a plan's tables, which queued jobs may read after the plan is freed. */
typedef struct hst_shared {
    atomic_int holders;
    void *tables;
    void (*destroy)(void *tables);
} hst_shared;

void hst_shared_start(hst_shared *shared, void *tables, void (*destroy)(void *tables));
void hst_shared_release(hst_shared *shared);

typedef struct hst_cpu_job {
    hst_shared *shared; /* NULL if the arguments and buffers hold everything */
    void (*run)(const void *tables, const void *arguments, int64_t item, void *scratch);
    const void *arguments; /* copied */
    size_t argument_bytes;
    int64_t items;
    int64_t item_values; /* about how many values an item works on */
    int64_t scratch_bytes;
    size_t stack_bytes; /* that `run` may need; 0 for only a little */
} hst_cpu_job;

/* Keeps a buffer, which may be NULL, until the job that is queued next is done. */
hst_status hst_cpu_job_use(hst_buffer *buffer, hst_stream *stream, hst_error *error);

hst_status hst_cpu_job_queue(hst_device *device, const hst_cpu_job *job, hst_stream *stream,
                             hst_error *error);

#endif
