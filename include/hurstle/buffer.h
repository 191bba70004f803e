/* Buffers, copies, and the caching allocator behind them.
 *
 * Every call is thread-safe. Those with a stream are queued on it, and with NULL are done when they
 * return. Host memory must stay valid until the work on it is done, but for the device's pinned
 * buffers, which may be freed at once. */
#ifndef HURSTLE_BUFFER_H
#define HURSTLE_BUFFER_H

#include <hurstle/device.h>

HST_BEGIN_DECLS

/* Allocates device memory, which is not cleared.
 * stream: where it will first be used. It may reuse memory that work still queued there was
 *   using. The library orders its own calls on any stream after that work; use hst_buffer_data
 *   only in this stream's order.
 * buffer: gets it, for the caller to free.
 * Returns HST_OUT_OF_MEMORY if there is no room even with the cache emptied. */
HST_API hst_status hst_buffer_create(hst_device *device, int64_t bytes, hst_stream *stream,
                                     hst_buffer **buffer, hst_error *error);

/* Allocates host memory that `device` copies at full speed and without blocking. The host may
 * use it at once. On the CPU it is plain aligned memory. Otherwise as hst_buffer_create. */
HST_API hst_status hst_buffer_create_pinned(hst_device *device, int64_t bytes, hst_buffer **buffer,
                                            hst_error *error);

/* Gives a buffer, which may be NULL, back to the cache. It is safe while the library's work on
 * the buffer is queued on any stream, or the caller's own on the stream that it was created for. */
HST_API void hst_buffer_free(hst_buffer *buffer);

/* Gives the bytes that were asked for; 0 for NULL. */
HST_API int64_t hst_buffer_size(const hst_buffer *buffer);

/* Gives the device that it was created for; NULL for NULL. */
HST_API hst_device *hst_buffer_device(const hst_buffer *buffer);

/* Gives its address, or on OpenCL the cl_mem of a buffer that is not pinned; NULL for NULL. */
HST_API void *hst_buffer_data(const hst_buffer *buffer);

/* Gives a view of the buffer's start, as hst_array_matrix does. It is checked where it is used. */
HST_API hst_array hst_buffer_matrix(hst_buffer *buffer, hst_dtype dtype, int64_t rows,
                                    int64_t columns);

/* Copies `bytes` bytes from the host into a buffer.
 * offset: where in the buffer they go, in bytes.
 * Returns HST_INVALID if the range is outside the buffer, or overlaps the source. */
HST_API hst_status hst_buffer_write(hst_buffer *buffer, int64_t offset, const void *host,
                                    int64_t bytes, hst_stream *stream, hst_error *error);

/* Copies `bytes` bytes from a buffer to the host. Otherwise as hst_buffer_write. */
HST_API hst_status hst_buffer_read(hst_buffer *buffer, int64_t offset, void *host, int64_t bytes,
                                   hst_stream *stream, hst_error *error);

/* Copies `bytes` bytes between two buffers of one device, or within one.
 * to_offset, from_offset: in bytes.
 * Returns HST_INVALID if a range is outside its buffer, or the two overlap. */
HST_API hst_status hst_buffer_copy(hst_buffer *to, int64_t to_offset, hst_buffer *from,
                                   int64_t from_offset, int64_t bytes, hst_stream *stream,
                                   hst_error *error);

/* Fills a range of a buffer with a repeated pattern.
 * pattern: it is read before the call returns.
 * pattern_size: 1, 2, 4 or 8 bytes, which must divide `offset` and `bytes`.
 * Returns HST_INVALID for another size, or a range outside the buffer. */
HST_API hst_status hst_buffer_fill(hst_buffer *buffer, int64_t offset, int64_t bytes,
                                   const void *pattern, size_t pattern_size, hst_stream *stream,
                                   hst_error *error);

/* Copies between views of one type and shape, with any strides, on the host or on any devices.
 * stream: of the GPU of either view, or of any device if both are on the host. The call also
 *   waits for a GPU's stream when the host has to take part: to gather or scatter host values
 *   that are not in long rows, from host to host, and between two GPUs.
 * Returns HST_INVALID if the views differ in type or shape, or overlap. */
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

/* Gives the statistics of one of a device's two allocators.
 * info: gets them. Set its `size` first. */
HST_API hst_status hst_memory_describe(hst_device *device, hst_memory_kind kind,
                                       hst_memory_info *info, hst_error *error);

/* Caps the cached bytes, and gives back idle blocks until they fit. A block that queued work
 * still uses stays past the cap until a later free or trim.
 * bytes: at least 0. The first cap is a quarter of the memory, which on the host is at most the
 *   control group's limit; the CPU's two kinds have an eighth each. */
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
