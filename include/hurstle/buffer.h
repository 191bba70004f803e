/* Buffers, copies, and the caching allocator behind them.
 *
 * Every call is thread-safe. Those with a stream are queued on it, and with NULL are done when they
 * return. Host memory must stay valid until the work on it is done, but for the device's pinned
 * buffers, which may be freed at once. */
#ifndef HURSTLE_BUFFER_H
#define HURSTLE_BUFFER_H

#include <hurstle/device.h>

HST_BEGIN_DECLS

/* Allocates device memory, not cleared, which the caller frees. It may reuse memory that work still
 * queued on `stream` was using. The library orders its own calls on any stream after that work;
 * use hst_buffer_data only in the order of `stream`. */
HST_API hst_status hst_buffer_create(hst_device *device, int64_t bytes, hst_stream *stream,
                                     hst_buffer **buffer, hst_error *error);

/* Allocates host memory that `device` copies at full speed and without blocking. The host may use
 * it at once. On the CPU it is plain aligned memory. */
HST_API hst_status hst_buffer_create_pinned(hst_device *device, int64_t bytes, hst_buffer **buffer,
                                            hst_error *error);

/* Accepts NULL. It is safe while the library's work on the buffer is queued on any stream, or the
 * caller's own on the stream that it was created for. */
HST_API void hst_buffer_free(hst_buffer *buffer);

/* NULL gives 0 or NULL. The data is an address, or the cl_mem of a device buffer on OpenCL. */
HST_API int64_t hst_buffer_size(const hst_buffer *buffer);
HST_API hst_device *hst_buffer_device(const hst_buffer *buffer);
HST_API void *hst_buffer_data(const hst_buffer *buffer);

/* A view of the buffer's start, as hst_array_matrix gives. It is checked where it is used. */
HST_API hst_array hst_buffer_matrix(hst_buffer *buffer, hst_dtype dtype, int64_t rows,
                                    int64_t columns);

/* Range-checked copies. Offsets are in bytes. The two ranges must not overlap. */
HST_API hst_status hst_buffer_write(hst_buffer *buffer, int64_t offset, const void *host,
                                    int64_t bytes, hst_stream *stream, hst_error *error);
HST_API hst_status hst_buffer_read(hst_buffer *buffer, int64_t offset, void *host, int64_t bytes,
                                   hst_stream *stream, hst_error *error);
HST_API hst_status hst_buffer_copy(hst_buffer *to, int64_t to_offset, hst_buffer *from,
                                   int64_t from_offset, int64_t bytes, hst_stream *stream,
                                   hst_error *error);

/* Repeats a pattern of 1, 2, 4 or 8 bytes, whose size must divide `offset` and `bytes`. The pattern
 * is read before the call returns. */
HST_API hst_status hst_buffer_fill(hst_buffer *buffer, int64_t offset, int64_t bytes,
                                   const void *pattern, size_t pattern_size, hst_stream *stream,
                                   hst_error *error);

/* Copies between views of one type and shape, with any strides, on the host or on any devices. They
 * must not overlap. `stream` belongs to the GPU of either view, or to any device if both are on
 * the host. The call also waits for a GPU's stream when the host has to take part: to gather or
 * scatter host values that are not in long rows, from host to host, and between two GPUs. */
HST_API hst_status hst_array_copy(const hst_array *to, const hst_array *from, hst_stream *stream,
                                  hst_error *error);

/* A device caches its own memory and pinned host memory apart. */
typedef enum hst_memory_kind { HST_MEMORY_DEVICE = 0, HST_MEMORY_PINNED = 1 } hst_memory_kind;

typedef struct hst_memory_info {
    size_t size;          /* set to sizeof(hst_memory_info) before the call */
    int64_t used_bytes;   /* in live buffers, rounded up to their size classes */
    int64_t cached_bytes; /* freed, and kept for reuse */
    int64_t peak_bytes;   /* the most that used and cached have come to */
    int64_t cap_bytes;
    int64_t allocations;        /* buffers created */
    int64_t driver_allocations; /* those that the cache could not serve */
    int64_t driver_frees;
} hst_memory_info;

HST_API hst_status hst_memory_describe(hst_device *device, hst_memory_kind kind,
                                       hst_memory_info *info, hst_error *error);

/* Caps the cached bytes. The first cap is a quarter of the memory, which on the host is at most the
 * control group's limit; the CPU's two kinds have an eighth each. A block that queued work still
 * uses stays past the cap until a later free or trim. */
HST_API hst_status hst_memory_set_cap(hst_device *device, hst_memory_kind kind, int64_t bytes,
                                      hst_error *error);

/* Gives all cached memory of both kinds back, waiting for queued work that still uses it. */
HST_API hst_status hst_memory_trim(hst_device *device, hst_error *error);

/* For HST_SCOPED. */
static inline void hst_buffer_cleanup(hst_buffer **buffer)
{
    hst_buffer_free(*buffer);
}

HST_END_DECLS

#endif
