/* The launcher: takes each item through the steps and their loops, and queues its download. A batch
 * that is passed to a function here is the callee's to change, and the caller's to release. */
#include "base/error.h"
#include "pipeline/run.h"

static hst_status launch_step(hst_worker *launcher, size_t index, hst_position at, hst_batch *batch)
{
    const hst_pipeline *pipeline = launcher->run->pipeline;
    hst_step *step = pipeline->steps[index];
    hst_error *error = &launcher->error;
    hst_slot *slot = NULL;
    at.part = HST_PART_STEPS + index;
    HST_TRY(hst_worker_take(launcher, HST_SLOT_LAUNCH, at, &slot));
    HST_TRY(hst_event_record(slot->start, pipeline->compute, error));
    HST_TRY(step->launch(step, slot->lane, batch, &slot->batch, pipeline->compute, error));
    HST_TRY(hst_event_record(slot->end, pipeline->compute, error));
    slot->is_timed = true;
    slot->bytes = hst_batch_bytes(&slot->batch);
    slot->batch.restarts = batch->restarts;
    hst_batch_release(batch);
    *batch = hst_batch_take(&slot->batch);
    hst_worker_pass(launcher, slot);
    return HST_OK;
}

static hst_status queue_download(const hst_pipeline *pipeline, const hst_batch *batch,
                                 hst_slot *slot, hst_error *error)
{
    slot->batch = *batch;
    slot->batch.is_owned = false;
    for (size_t i = 0; i < batch->count; i++)
        HST_TRY(hst_slot_pin(slot, i, pipeline->device, &slot->batch.arrays[i], error));
    HST_TRY(hst_event_record(slot->end, pipeline->compute, error));
    HST_TRY(hst_stream_wait_event(pipeline->download, slot->end, error));
    HST_TRY(hst_event_record(slot->start, pipeline->download, error));
    for (size_t i = 0; i < batch->count; i++)
        HST_TRY(
            hst_array_copy(&slot->batch.arrays[i], &batch->arrays[i], pipeline->download, error));
    slot->is_timed = true;
    return hst_event_record(slot->end, pipeline->download, error);
}

static hst_status emit(hst_worker *launcher, hst_position at, hst_batch *batch, hst_slot *finishes)
{
    const hst_pipeline *pipeline = launcher->run->pipeline;
    hst_slot *slot = NULL;
    at.part = HST_PART_STEPS + pipeline->step_count;
    HST_TRY(hst_worker_take(launcher, HST_SLOT_RESULT, at, &slot));
    slot->finishes = finishes;
    slot->bytes = hst_batch_bytes(batch);
    /* The sink reads the CPU's arrays where they are, unless a loop still needs them. */
    if (pipeline->on_host && batch->is_owned)
        slot->batch = hst_batch_take(batch);
    else
        HST_TRY(queue_download(pipeline, batch, slot, &launcher->error));
    hst_worker_pass(launcher, slot);
    return HST_OK;
}

static hst_status advance(hst_worker *launcher, size_t first, hst_position at, hst_batch *batch,
                          hst_slot *finishes);

/* The steps after a loop borrow the result of a round that is not its last. */
static hst_status branch(hst_worker *launcher, size_t first, hst_position at, hst_batch *batch)
{
    hst_batch borrowed = *batch;
    borrowed.is_owned = false;
    batch->restarts = false;
    hst_status status = advance(launcher, first, at, &borrowed, NULL);
    hst_batch_release(&borrowed);
    return status;
}

static hst_status run_loop(hst_worker *launcher, size_t first, hst_position *at, hst_batch *batch)
{
    const hst_step *head = launcher->run->pipeline->steps[first];
    size_t end = first + head->loop_steps;
    for (at->round = 1;; at->round++) {
        for (size_t i = first; i < end; i++)
            HST_TRY(launch_step(launcher, i, *at, batch));
        if (at->round == head->rounds)
            return HST_OK;
        if (at->round % head->every == 0)
            HST_TRY(branch(launcher, end, *at, batch));
    }
}

static hst_status advance(hst_worker *launcher, size_t first, hst_position at, hst_batch *batch,
                          hst_slot *finishes)
{
    const hst_pipeline *pipeline = launcher->run->pipeline;
    for (size_t i = first; i < pipeline->step_count;) {
        size_t loop_steps = pipeline->steps[i]->loop_steps;
        HST_TRY(loop_steps ? run_loop(launcher, i, &at, batch)
                           : launch_step(launcher, i, at, batch));
        i += loop_steps ? loop_steps : 1;
    }
    return emit(launcher, at, batch, finishes);
}

hst_status hst_launch_items(hst_worker *launcher)
{
    hst_stream *compute = launcher->run->pipeline->compute;
    for (hst_slot *item = NULL; (item = hst_queue_pop(&launcher->inbox));) {
        hst_position at = item->at;
        HST_TRY(hst_worker_reach(launcher, at));
        if (item->is_timed)
            HST_TRY(hst_stream_wait_event(compute, item->end, &launcher->error));
        hst_batch batch = hst_batch_take(&item->batch);
        hst_worker_pass(launcher, item);
        hst_status status = advance(launcher, 0, at, &batch, item);
        hst_batch_release(&batch);
        HST_TRY(status);
    }
    return HST_OK;
}
