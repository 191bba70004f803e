/* One run of a pipeline. Four workers each have a thread, and pass slots down the line:
 *
 *   the feeder     calls the source, and queues the upload
 *   the launcher   queues the steps and the download, and waits for nothing but slots
 *   the watcher    waits for that work in order, and takes its time and its verdict
 *   the deliverer  calls the sink, on the caller's thread
 *
 * A worker that fails stops those before it, while those after it finish what they have been given.
 * So the last worker to have a failure has that of the earliest item. */
#ifndef HST_PIPELINE_RUN_H
#define HST_PIPELINE_RUN_H

#include "pipeline/pipeline.h"

typedef enum hst_worker_role {
    HST_FEEDER,
    HST_LAUNCHER,
    HST_WATCHER,
    HST_DELIVERER,
    HST_WORKERS,
} hst_worker_role;

typedef struct hst_run hst_run;

typedef struct hst_worker {
    hst_run *run;
    hst_worker_role role;
    hst_thread thread;
    hst_queue inbox;
    hst_position at;
    atomic_bool is_stopped;
    hst_status status;
    hst_error error;
} hst_worker;

struct hst_run {
    hst_pipeline *pipeline;
    hst_sink_function *sink;
    void *context;
    hst_worker workers[HST_WORKERS];
    hst_queue idle[HST_SLOT_KINDS];
    hst_slot *slots;
    int slot_count;
};

/* Notes where the worker is, and gives HST_CANCELLED if it is to stop there. */
hst_status hst_worker_reach(hst_worker *worker, hst_position at);

/* The same, and waits for an idle slot, whose position it sets. */
hst_status hst_worker_take(hst_worker *worker, hst_slot_kind kind, hst_position at,
                           hst_slot **slot);

/* Hands a slot to the next worker. */
void hst_worker_pass(hst_worker *worker, hst_slot *slot);

/* The launcher's main loop. */
hst_status hst_launch_items(hst_worker *launcher);

#endif
