/* The arrays of one item, and what is known of them before any item comes. */
#ifndef HST_PIPELINE_BATCH_H
#define HST_PIPELINE_BATCH_H

#include <hurstle/buffer.h>
#include <hurstle/pipeline.h>

typedef struct hst_ports {
    hst_port at[HST_MAX_PORTS];
    size_t count;
} hst_ports;

/* Each array is contiguous, and starts its buffer. */
typedef struct hst_batch {
    hst_array arrays[HST_MAX_PORTS];
    size_t count;
    bool is_owned; /* the buffers are freed with it */
    bool restarts; /* it begins new series, and does not continue the item before */
} hst_batch;

enum { HST_PORT_TEXT_SIZE = 200 };

/* Such as "f32[?][3]". It gives `text`. */
const char *hst_port_text(const hst_port *port, char text[HST_PORT_TEXT_SIZE]);

/* Whether one array could match both ports. */
bool hst_ports_agree(const hst_port *a, const hst_port *b);

bool hst_port_is_fixed(const hst_port *port);

hst_port hst_port_of(const hst_array *array);

/* A contiguous view, with no memory, of a port whose lengths are all fixed. */
hst_status hst_port_view(const hst_port *port, hst_array *view, hst_error *error);

int64_t hst_array_bytes(const hst_array *array);

/* Adds an array of the port's type and shape, in new memory of the stream's device. */
hst_status hst_batch_add(hst_batch *batch, const hst_port *port, hst_device *device,
                         hst_stream *stream, hst_error *error);

int64_t hst_batch_bytes(const hst_batch *batch);

/* Gives what `batch` held, and leaves it empty. */
hst_batch hst_batch_take(hst_batch *batch);

/* Leaves it empty. Work that is queued on its arrays still completes. */
void hst_batch_release(hst_batch *batch);

#endif
