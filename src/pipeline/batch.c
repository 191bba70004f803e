#include "pipeline/batch.h"

#include "base/error.h"
#include "base/size.h"
#include "device/array.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

const char *hst_port_text(const hst_port *port, char text[HST_PORT_TEXT_SIZE])
{
    int used = snprintf(text, HST_PORT_TEXT_SIZE, "%s", hst_dtype_name(port->dtype));
    for (int axis = 0; axis < port->rank; axis++) {
        size_t room = (size_t)(HST_PORT_TEXT_SIZE - used);
        used += port->shape[axis] ? snprintf(text + used, room, "[%" PRId64 "]", port->shape[axis])
                                  : snprintf(text + used, room, "[?]");
    }
    return text;
}

bool hst_ports_agree(const hst_port *a, const hst_port *b)
{
    if (a->dtype != b->dtype || a->rank != b->rank)
        return false;
    for (int axis = 0; axis < a->rank; axis++)
        if (a->shape[axis] && b->shape[axis] && a->shape[axis] != b->shape[axis])
            return false;
    return true;
}

bool hst_port_is_fixed(const hst_port *port)
{
    for (int axis = 0; axis < port->rank; axis++)
        if (port->shape[axis] == 0)
            return false;
    return true;
}

hst_port hst_port_of(const hst_array *array)
{
    hst_port port = {.dtype = array->dtype, .rank = array->rank};
    memcpy(port.shape, array->shape, (size_t)array->rank * sizeof *port.shape);
    return port;
}

hst_status hst_port_view(const hst_port *port, hst_array *view, hst_error *error)
{
    *view = (hst_array){.dtype = port->dtype, .rank = port->rank};
    int64_t count = 1;
    bool fits = true;
    for (int axis = port->rank - 1; fits && axis >= 0; axis--) {
        view->shape[axis] = port->shape[axis];
        view->strides[axis] = count;
        fits = hst_checked_multiply(count, port->shape[axis], &count);
    }
    if (fits && hst_checked_multiply(count, (int64_t)hst_dtype_size(port->dtype), &count))
        return HST_OK;
    char text[HST_PORT_TEXT_SIZE];
    return HST_FAIL(error, HST_INVALID, "the size of %s overflows", hst_port_text(port, text));
}

int64_t hst_array_bytes(const hst_array *array)
{
    return hst_array_count(array) * (int64_t)hst_dtype_size(array->dtype);
}

hst_status hst_batch_add(hst_batch *batch, const hst_port *port, hst_device *device,
                         hst_stream *stream, hst_error *error)
{
    hst_array *array = &batch->arrays[batch->count];
    HST_TRY(hst_port_view(port, array, error));
    HST_TRY(hst_buffer_create(device, hst_array_bytes(array), stream, &array->buffer, error));
    array->data = hst_buffer_data(array->buffer);
    array->device = device;
    batch->count++;
    batch->is_owned = true;
    return HST_OK;
}

int64_t hst_batch_bytes(const hst_batch *batch)
{
    int64_t bytes = 0;
    for (size_t i = 0; i < batch->count; i++)
        bytes += hst_array_bytes(&batch->arrays[i]);
    return bytes;
}

hst_batch hst_batch_take(hst_batch *batch)
{
    hst_batch taken = *batch;
    batch->is_owned = false;
    hst_batch_release(batch);
    return taken;
}

void hst_batch_release(hst_batch *batch)
{
    for (size_t i = 0; batch->is_owned && i < batch->count; i++)
        hst_buffer_free(batch->arrays[i].buffer);
    batch->count = 0;
    batch->is_owned = false;
    batch->restarts = false;
}
