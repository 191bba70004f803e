/* A source that is the caller's function: it fills pinned memory, which is then uploaded. */
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "pipeline/pipeline.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct host_source {
    hst_source base;
    hst_source_function *function;
    void *context;
} host_source;

struct hst_item {
    const hst_pipeline *pipeline;
    hst_slot *slot;
    hst_batch filled; /* an array that has not been asked for has no data */
    bool has_ended;
};

static hst_status shape_port(const hst_port *declared, size_t position, const int64_t *shape,
                             hst_port *port, hst_error *error)
{
    char declared_text[HST_PORT_TEXT_SIZE];
    char text[HST_PORT_TEXT_SIZE];
    *port = *declared;
    if (!shape && !hst_port_is_fixed(declared))
        return HST_FAIL(error, HST_INVALID, "port %zu is %s, so its array needs a shape", position,
                        hst_port_text(declared, declared_text));
    for (int axis = 0; shape && axis < port->rank; axis++) {
        if (shape[axis] < 1)
            return HST_FAIL(error, HST_INVALID,
                            "the array of port %zu has the length %" PRId64
                            " on axis %d; it must be at least 1",
                            position, shape[axis], axis);
        port->shape[axis] = shape[axis];
    }
    if (!hst_ports_agree(port, declared))
        return HST_FAIL(error, HST_INVALID, "port %zu is %s, but its array is %s", position,
                        hst_port_text(declared, declared_text), hst_port_text(port, text));
    return HST_OK;
}

hst_status hst_item_array(hst_item *item, size_t position, const int64_t *shape, void **data,
                          hst_error *error)
{
    if (!item || !data)
        return HST_FAIL_NULL(error, item ? "the place for the data" : "the item");
    *data = NULL;
    const hst_ports *ports = &item->pipeline->source->gives;
    if (position >= ports->count)
        return HST_FAIL(error, HST_INVALID, "there is no port %zu; the source has %zu", position,
                        ports->count);
    if (item->filled.arrays[position].data)
        return HST_FAIL(error, HST_INVALID, "port %zu already has its array", position);
    hst_port port;
    hst_array view;
    HST_TRY(shape_port(&ports->at[position], position, shape, &port, error));
    HST_TRY(hst_port_view(&port, &view, error));
    HST_TRY(hst_slot_pin(item->slot, position, item->pipeline->device, &view, error));
    item->filled.arrays[position] = view;
    *data = view.data;
    return HST_OK;
}

void hst_item_end(hst_item *item)
{
    if (item)
        item->has_ended = true;
}

bool hst_item_is_cancelled(const hst_item *item)
{
    return item &&
           (atomic_load(&item->pipeline->is_cancelled) || atomic_load(&item->pipeline->has_failed));
}

static hst_status upload(const hst_pipeline *pipeline, const hst_batch *filled, hst_slot *slot,
                         hst_error *error)
{
    slot->at.part = HST_PART_UPLOAD;
    for (size_t i = 0; i < filled->count; i++) {
        hst_port port = hst_port_of(&filled->arrays[i]);
        HST_TRY(hst_batch_add(&slot->batch, &port, pipeline->device, pipeline->upload, error));
    }
    HST_TRY(hst_event_record(slot->start, pipeline->upload, error));
    for (size_t i = 0; i < filled->count; i++)
        HST_TRY(
            hst_array_copy(&slot->batch.arrays[i], &filled->arrays[i], pipeline->upload, error));
    slot->is_timed = true;
    return hst_event_record(slot->end, pipeline->upload, error);
}

/* The CPU's stages read what the source wrote where it is. */
static void hand_over(const hst_pipeline *pipeline, const hst_batch *filled, hst_slot *slot)
{
    slot->batch = *filled;
    slot->batch.is_owned = true;
    for (size_t i = 0; i < filled->count; i++) {
        slot->batch.arrays[i].device = pipeline->device;
        slot->pinned[i] = NULL;
    }
}

static hst_status produce(hst_source *base, hst_pipeline *pipeline, hst_slot *slot, bool *ended,
                          hst_error *error)
{
    const host_source *source = (const host_source *)base;
    hst_item item = {.pipeline = pipeline, .slot = slot, .filled.count = base->gives.count};
    double started = hst_clock_seconds();
    HST_TRY(source->function(source->context, slot->at.item, &item, error));
    error->message[0] = '\0';
    *ended = item.has_ended;
    if (item.has_ended)
        return HST_OK;
    for (size_t i = 0; i < item.filled.count; i++)
        if (!item.filled.arrays[i].data)
            return HST_FAIL(error, HST_INVALID,
                            "port %zu was given no array; call hst_item_array or hst_item_end", i);
    hst_report_add(pipeline, HST_PART_SOURCE, hst_batch_bytes(&item.filled),
                   hst_clock_seconds() - started);
    if (!pipeline->on_host)
        return upload(pipeline, &item.filled, slot, error);
    hand_over(pipeline, &item.filled, slot);
    return HST_OK;
}

static void free_source(hst_source *source)
{
    free(source);
}

static hst_status check_port(const hst_port *port, size_t position, hst_error *error)
{
    if (!hst_dtype_size(port->dtype))
        return HST_FAIL(error, HST_INVALID, "port %zu has the unknown type %d", position,
                        (int)port->dtype);
    if (port->rank < 1 || port->rank > HST_MAX_RANK)
        return HST_FAIL(error, HST_INVALID, "port %zu has rank %d, outside 1 to %d", position,
                        port->rank, HST_MAX_RANK);
    for (int axis = 0; axis < port->rank; axis++)
        if (port->shape[axis] < 0)
            return HST_FAIL(error, HST_INVALID,
                            "port %zu has the negative length %" PRId64 " on axis %d", position,
                            port->shape[axis], axis);
    return HST_OK;
}

hst_status hst_pipeline_add_source(hst_pipeline *pipeline, hst_source_function *source,
                                   void *context, const hst_port *ports, size_t count,
                                   hst_error *error)
{
    HST_TRY(hst_pipeline_check(pipeline, false, error));
    if (!source || (count > 0 && !ports))
        return HST_FAIL_NULL(error, source ? "the list of ports" : "the source");
    if (count > HST_MAX_PORTS)
        return HST_FAIL(error, HST_INVALID, "the source has %zu ports; the most is %d", count,
                        HST_MAX_PORTS);
    for (size_t i = 0; i < count; i++)
        HST_TRY(check_port(&ports[i], i, error));
    host_source *made = malloc(sizeof *made);
    if (!made)
        return HST_FAIL_MEMORY(error, "a source");
    *made = (host_source){{produce, free_source, "source", {.count = count}}, source, context};
    for (size_t i = 0; i < count; i++)
        made->base.gives.at[i] = ports[i];
    pipeline->source = &made->base;
    return HST_OK;
}
