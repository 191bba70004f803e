/* The caching allocator, and what it knows of a buffer. */
#ifndef HST_DEVICE_ALLOCATOR_H
#define HST_DEVICE_ALLOCATOR_H

#include "device/backend.h"

/* A stream that has used a buffer, and the ticket that it was given when the buffer was freed. */
typedef struct hst_use {
    hst_stream *stream;
    uint64_t ticket;
} hst_use;

/* The object stays with its block in the cache, so reusing one allocates nothing. */
struct hst_buffer {
    hst_device *device;
    hst_memory_kind kind;
    hst_block block;
    int64_t size;
    int64_t capacity;
    int size_class;

    hst_stream *home;   /* the stream that it was created for; NULL if pinned */
    uint64_t inherited; /* the ticket on `home` of the last owner's work, or 0 */

    /* Under the allocator's lock. */
    hst_use *uses;
    int use_count;
    int use_capacity;
    struct {
        hst_buffer *newer;
        hst_buffer *older;
    } links[2];
};

static inline bool hst_buffer_on_host(const hst_buffer *buffer)
{
    return buffer->kind == HST_MEMORY_PINNED || hst_device_is_host(buffer->device);
}

/* A device's allocators are made before it is opened and started after, so that nothing can fail
 * once it is open. The CPU's need no memory. Only those of a GPU that did not open are freed. */
hst_status hst_allocators_create(hst_device *device, hst_error *error);
void hst_allocators_start(hst_device *device);
void hst_allocators_free(hst_device *device);

/* The class of a request, and the bytes that it is rounded up to. */
int hst_size_class(int64_t bytes, int64_t *capacity);

/* Says that work on the buffer is queued next on a resolved stream. */
hst_status hst_buffer_use(hst_buffer *buffer, hst_stream *stream, hst_error *error);

/* The same for the pinned buffer of the stream's device that holds `address`, if there is one. */
hst_status hst_address_use(const void *address, hst_stream *stream, hst_error *error);

#endif
