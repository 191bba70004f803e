/* Slots, which stand for work in flight, and the queues that pass them from thread to thread. A run
 * has a fixed number of slots, and that bounds both the queues and the memory. */
#ifndef HST_PIPELINE_QUEUE_H
#define HST_PIPELINE_QUEUE_H

#include "base/thread.h"
#include "pipeline/batch.h"

#include <hurstle/stream.h>

typedef enum hst_slot_kind {
    HST_SLOT_ITEM,   /* from the source until its last result has been taken */
    HST_SLOT_LAUNCH, /* of one step, until its verdict is known */
    HST_SLOT_RESULT, /* from the download to the sink */
    HST_SLOT_KINDS,
} hst_slot_kind;

/* Where in a run something happens. */
typedef struct hst_position {
    size_t part;
    int64_t item;
    int64_t round; /* from 1; 0 outside a loop */
} hst_position;

typedef struct hst_slot {
    struct hst_slot *next;
    hst_slot_kind kind;
    int lane; /* its index among the slots of its kind */
    hst_position at;
    hst_event *start;
    hst_event *end;
    bool is_timed; /* its part has work between the two events */
    int64_t bytes;
    hst_batch batch;
    hst_buffer *pinned[HST_MAX_PORTS]; /* kept from item to item, and only ever grown */
    struct hst_slot *finishes;         /* the item whose last result this is, if any */
} hst_slot;

/* Gives the view the slot's pinned memory for one port. No work on that may be in flight. */
hst_status hst_slot_pin(hst_slot *slot, size_t position, hst_device *device, hst_array *view,
                        hst_error *error);

typedef struct hst_queue {
    hst_mutex lock;
    hst_condition has_changed;
    hst_slot *first;
    hst_slot *last;
    bool is_closed;
} hst_queue;

void hst_queue_init(hst_queue *queue);
void hst_queue_push(hst_queue *queue, hst_slot *slot);

/* Waits for a slot. NULL once the queue is closed and empty. */
hst_slot *hst_queue_pop(hst_queue *queue);

void hst_queue_close(hst_queue *queue);

#endif
