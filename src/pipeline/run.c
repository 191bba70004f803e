/* Starting and stopping a run's workers, and the jobs of all but the launcher. */
#include "pipeline/run.h"

#include "base/clock.h"
#include "base/error.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

hst_status hst_worker_reach(hst_worker *worker, hst_position at)
{
    worker->at = at;
    bool stops =
        atomic_load(&worker->is_stopped) || atomic_load(&worker->run->pipeline->is_cancelled);
    return stops ? HST_CANCELLED : HST_OK;
}

hst_status hst_worker_take(hst_worker *worker, hst_slot_kind kind, hst_position at, hst_slot **slot)
{
    *slot = hst_queue_pop(&worker->run->idle[kind]);
    HST_TRY(hst_worker_reach(worker, at));
    if (!*slot)
        return HST_CANCELLED;
    (*slot)->at = at;
    (*slot)->is_timed = false;
    return HST_OK;
}

void hst_worker_pass(hst_worker *worker, hst_slot *slot)
{
    hst_queue_push(&worker->run->workers[worker->role + 1].inbox, slot);
}

static hst_status feed_items(hst_worker *feeder)
{
    hst_pipeline *pipeline = feeder->run->pipeline;
    for (hst_position at = {.part = HST_PART_SOURCE};; at.item++) {
        hst_slot *slot = NULL;
        bool ended = false;
        HST_TRY(hst_worker_take(feeder, HST_SLOT_ITEM, at, &slot));
        hst_status status =
            pipeline->source->produce(pipeline->source, pipeline, slot, &ended, &feeder->error);
        feeder->at = slot->at;
        if (status != HST_OK || ended)
            return status;
        slot->bytes = hst_batch_bytes(&slot->batch);
        slot->batch.restarts |= at.item == 0;
        hst_worker_pass(feeder, slot);
    }
}

static hst_status watch(hst_pipeline *pipeline, hst_slot *slot, hst_error *error)
{
    double seconds = 0;
    if (!slot->is_timed)
        return HST_OK;
    HST_TRY(hst_event_elapsed(slot->start, slot->end, &seconds, error));
    /* NVIDIA's OpenCL now and then dates a marker before the one ahead of it. */
    hst_report_add(pipeline, slot->at.part, slot->bytes, seconds > 0 ? seconds : 0);
    if (slot->kind != HST_SLOT_LAUNCH)
        return HST_OK;
    hst_step *step = pipeline->steps[slot->at.part - HST_PART_STEPS];
    return step->verdict ? step->verdict(step, slot->lane, error) : HST_OK;
}

static hst_status watch_slots(hst_worker *watcher)
{
    hst_run *run = watcher->run;
    for (hst_slot *slot = NULL; (slot = hst_queue_pop(&watcher->inbox));) {
        HST_TRY(hst_worker_reach(watcher, slot->at));
        HST_TRY(watch(run->pipeline, slot, &watcher->error));
        if (slot->kind == HST_SLOT_LAUNCH)
            hst_queue_push(&run->idle[HST_SLOT_LAUNCH], slot);
        else if (slot->kind == HST_SLOT_RESULT)
            hst_worker_pass(watcher, slot);
    }
    return HST_OK;
}

static hst_status deliver_results(hst_worker *deliverer)
{
    hst_run *run = deliverer->run;
    int64_t index = 0;
    for (hst_slot *slot = NULL; (slot = hst_queue_pop(&deliverer->inbox)); index++) {
        slot->at.part = run->pipeline->part_count - 1;
        HST_TRY(hst_worker_reach(deliverer, slot->at));
        double started = hst_clock_seconds();
        HST_TRY(run->sink(run->context, index, slot->batch.arrays, slot->batch.count,
                          &deliverer->error));
        deliverer->error.message[0] = '\0';
        hst_report_add(run->pipeline, slot->at.part, slot->bytes, hst_clock_seconds() - started);
        hst_batch_release(&slot->batch);
        if (slot->finishes)
            hst_queue_push(&run->idle[HST_SLOT_ITEM], slot->finishes);
        hst_queue_push(&run->idle[HST_SLOT_RESULT], slot);
    }
    return HST_OK;
}

static void stop_workers_before(hst_run *run, hst_worker_role role)
{
    for (hst_worker_role earlier = HST_FEEDER; earlier < role; earlier++)
        atomic_store(&run->workers[earlier].is_stopped, true);
    atomic_store(&run->pipeline->has_failed, true);
    hst_queue_close(&run->idle[HST_SLOT_ITEM]);
    if (role > HST_LAUNCHER) {
        hst_queue_close(&run->idle[HST_SLOT_LAUNCH]);
        hst_queue_close(&run->idle[HST_SLOT_RESULT]);
    }
}

static void *work(void *context)
{
    static hst_status (*const jobs[HST_WORKERS])(hst_worker *) = {feed_items, hst_launch_items,
                                                                  watch_slots, deliver_results};
    hst_worker *worker = context;
    worker->status = jobs[worker->role](worker);
    if (worker->status != HST_OK)
        stop_workers_before(worker->run, worker->role);
    if (worker->role != HST_DELIVERER)
        hst_queue_close(&worker->run->workers[worker->role + 1].inbox);
    return NULL;
}

static hst_status create_slots(hst_run *run, hst_error *error)
{
    const hst_pipeline *pipeline = run->pipeline;
    const int counts[HST_SLOT_KINDS] = {pipeline->depth, HST_LANES, pipeline->depth};
    run->slots = calloc(2 * (size_t)pipeline->depth + HST_LANES, sizeof *run->slots);
    if (!run->slots)
        return HST_FAIL_MEMORY(error, "a pipeline's queues");
    for (hst_slot_kind kind = HST_SLOT_ITEM; kind < HST_SLOT_KINDS; kind++) {
        hst_queue_init(&run->idle[kind]);
        for (int lane = 0; lane < counts[kind]; lane++) {
            hst_slot *slot = &run->slots[run->slot_count++];
            slot->kind = kind;
            slot->lane = lane;
            HST_TRY(hst_event_create(pipeline->device, &slot->start, error));
            HST_TRY(hst_event_create(pipeline->device, &slot->end, error));
            hst_queue_push(&run->idle[kind], slot);
        }
    }
    return HST_OK;
}

/* Waits for the work that a failure left queued, and forgets its faults, so that the next run
 * starts clean. */
static void drain(hst_run *run)
{
    const hst_pipeline *pipeline = run->pipeline;
    hst_stream_wait(pipeline->upload, NULL);
    hst_stream_wait(pipeline->compute, NULL);
    hst_stream_wait(pipeline->download, NULL);
    for (size_t i = 0; i < pipeline->step_count; i++)
        for (int lane = 0; pipeline->steps[i]->verdict && lane < HST_LANES; lane++)
            pipeline->steps[i]->verdict(pipeline->steps[i], lane, NULL);
    for (int i = 0; i < run->slot_count; i++) {
        hst_slot *slot = &run->slots[i];
        hst_batch_release(&slot->batch);
        for (size_t position = 0; position < HST_MAX_PORTS; position++)
            hst_buffer_free(slot->pinned[position]);
        hst_event_free(slot->start);
        hst_event_free(slot->end);
    }
    free(run->slots);
}

static hst_status name_failure(const hst_run *run, hst_error *error)
{
    for (int role = HST_DELIVERER; role >= HST_FEEDER; role--) {
        const hst_worker *worker = &run->workers[role];
        if (worker->status == HST_OK)
            continue;
        char round[32] = "";
        if (worker->at.round)
            snprintf(round, sizeof round, ", round %" PRId64, worker->at.round);
        const char *cause = worker->error.message;
        return HST_FAIL(error, worker->status, "%s, item %" PRId64 "%s: %s",
                        run->pipeline->parts[worker->at.part].name, worker->at.item, round,
                        cause[0] ? cause : hst_status_name(worker->status));
    }
    return HST_OK;
}

/* The feeder starts last, so that no item is taken from the source unless it can go through. */
static hst_status run_workers(hst_run *run, hst_error *error)
{
    hst_worker *workers = run->workers;
    for (hst_worker_role role = HST_FEEDER; role < HST_WORKERS; role++) {
        workers[role].run = run;
        workers[role].role = role;
        hst_queue_init(&workers[role].inbox);
    }
    int first = HST_DELIVERER;
    while (first > HST_FEEDER &&
           hst_thread_start(&workers[first - 1].thread, work, &workers[first - 1]))
        first--;
    if (first != HST_FEEDER)
        hst_queue_close(&workers[first].inbox);
    work(&workers[HST_DELIVERER]);
    for (int role = first; role < HST_DELIVERER; role++)
        hst_thread_join(workers[role].thread);
    if (first != HST_FEEDER)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "cannot start a thread for a pipeline");
    return name_failure(run, error);
}

hst_status hst_pipeline_run(hst_pipeline *pipeline, hst_sink_function *sink, void *context,
                            hst_error *error)
{
    HST_TRY(hst_pipeline_check(pipeline, true, error));
    if (!sink)
        return HST_FAIL_NULL(error, "the sink");
    HST_TRY(hst_report_start(pipeline, error));
    hst_run *run = calloc(1, sizeof *run);
    if (!run)
        return HST_FAIL_MEMORY(error, "a pipeline's run");
    run->pipeline = pipeline;
    run->sink = sink;
    run->context = context;
    atomic_store(&pipeline->has_failed, false);
    atomic_store(&pipeline->is_running, true);
    double started = hst_clock_seconds();
    hst_status status = create_slots(run, error);
    if (status == HST_OK)
        status = run_workers(run, error);
    drain(run);
    free(run);
    hst_report_finish(pipeline, hst_clock_seconds() - started);
    atomic_store(&pipeline->is_cancelled, false);
    atomic_store(&pipeline->is_running, false);
    return status;
}

/* No wake-up is needed: a worker waits only for one that is running, and that one checks the flag.
 */
void hst_pipeline_cancel(hst_pipeline *pipeline)
{
    if (pipeline)
        atomic_store(&pipeline->is_cancelled, true);
}
