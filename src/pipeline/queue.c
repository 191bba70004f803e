#include "pipeline/queue.h"

#include "base/error.h"
#include "base/size.h"

hst_status hst_slot_pin(hst_slot *slot, size_t position, hst_device *device, hst_array *view,
                        hst_error *error)
{
    hst_buffer **pinned = &slot->pinned[position];
    int64_t held = hst_buffer_size(*pinned);
    int64_t bytes = hst_array_bytes(view);
    if (held < bytes) {
        /* Pinning is slow, so items that creep up in size must not each pin anew. */
        hst_buffer_free(*pinned);
        HST_TRY(hst_buffer_create_pinned(device, hst_max(bytes, held + held / 2), pinned, error));
    }
    view->buffer = *pinned;
    view->data = hst_buffer_data(*pinned);
    view->device = NULL;
    return HST_OK;
}

void hst_queue_init(hst_queue *queue)
{
    *queue = (hst_queue){.first = NULL};
    hst_mutex_init(&queue->lock);
    hst_condition_init(&queue->has_changed);
}

void hst_queue_push(hst_queue *queue, hst_slot *slot)
{
    slot->next = NULL;
    hst_lock(&queue->lock);
    *(queue->first ? &queue->last->next : &queue->first) = slot;
    queue->last = slot;
    hst_wake_one(&queue->has_changed);
    hst_unlock(&queue->lock);
}

hst_slot *hst_queue_pop(hst_queue *queue)
{
    hst_lock(&queue->lock);
    while (!queue->first && !queue->is_closed)
        hst_condition_wait(&queue->has_changed, &queue->lock);
    hst_slot *slot = queue->first;
    if (slot)
        queue->first = slot->next;
    hst_unlock(&queue->lock);
    return slot;
}

void hst_queue_close(hst_queue *queue)
{
    hst_lock(&queue->lock);
    queue->is_closed = true;
    hst_wake_all(&queue->has_changed);
    hst_unlock(&queue->lock);
}
