/* What the rest of the library needs of devices and streams, beyond the public headers. */
#ifndef HST_DEVICE_DEVICE_H
#define HST_DEVICE_DEVICE_H

#include <hurstle/buffer.h>
#include <hurstle/device.h>
#include <hurstle/module.h>
#include <hurstle/stream.h>

typedef struct hst_device_limits {
    hst_device_kind kind;
    bool is_gpu; /* false for the CPU, also through OpenCL */
    bool has_f64;
    bool lacks_ieee_f32; /* subnormals, infinities and NaNs, or rounding to nearest */
    int max_threads;     /* in a block */
    int multiprocessors;
    int64_t max_shared_bytes; /* in a block, with what a kernel must opt in to */
    int64_t cache_bytes;      /* L2 */
    int64_t max_buffer_bytes;
    int64_t max_constant_bytes; /* on OpenCL */
} hst_device_limits;

const hst_device_limits *hst_device_limits_of(const hst_device *device);

/* So many threads relay a copy of so many bytes between pageable memory and CUDA. */
enum { HST_MIN_RELAY_THREADS = 4, HST_RELAY_BYTES = 16 << 20 };

/* Whether this process, and not a parent that it was forked from, has opened a GPU. */
bool hst_device_has_started_gpu(void);

/* As hst_stream_create. On CUDA its blocks start before those that other streams have waiting. */
hst_status hst_stream_create_urgent(hst_device *device, hst_stream **stream, hst_error *error);

/* The stream to queue on. It refuses a stream of another device, and a GPU after fork. NULL gives
 * the default stream's object, on which calls are queued without waiting. A stream that is being
 * captured into a graph gives an object of that capture's own. */
hst_status hst_stream_resolve(hst_device *device, hst_stream *given, hst_stream **resolved,
                              hst_error *error);

/* Whether a resolved stream's work goes into a graph, which runs later and any number of times.
 * Such work cannot be waited for, and must neither read nor fill what a plan remembers between
 * runs. The buffers that it uses are kept for as long as the graph is. */
bool hst_stream_is_captured(const hst_stream *resolved);

/* Waits for `resolved` if `given` is NULL. */
hst_status hst_stream_finish(hst_stream *given, hst_stream *resolved, hst_error *error);

/* Queues host work on a resolved CPU stream; the default stream runs it at once. `release`, unless
 * NULL, is called exactly once, also on failure. A queued task's failure surfaces at the next
 * wait, and the tasks after it still run. */
hst_status hst_stream_run(hst_stream *stream, hst_status (*task)(void *context, hst_error *error),
                          void (*release)(void *context), void *context, hst_error *error);

#endif
