/* The array view that goes in and out of everything. */
#ifndef HURSTLE_ARRAY_H
#define HURSTLE_ARRAY_H

#include <hurstle/status.h>

HST_BEGIN_DECLS

typedef struct hst_device hst_device;
typedef struct hst_buffer hst_buffer;
typedef struct hst_stream hst_stream;

typedef enum hst_dtype {
    HST_F64 = 0,
    HST_F32 = 1,
    HST_I8 = 2,
    HST_I16 = 3,
    HST_I32 = 4,
    HST_I64 = 5,
    HST_U8 = 6,
    HST_U16 = 7,
    HST_U32 = 8,
    HST_U64 = 9,
    HST_BOOL = 10,
    /* IEEE's half, and bfloat16. A simulation writes them and hst_array_copy moves them; every
     * other call refuses them. */
    HST_F16 = 11,
    HST_BF16 = 12,
} hst_dtype;

enum { HST_MAX_RANK = 8 };

/* A view owns nothing. Its memory must stay valid until the work queued on it is done, which the
 * library sees to when `buffer` is set. Time is the last axis. */
typedef struct hst_array {
    void *data;         /* an address; on an OpenCL device, a cl_mem */
    int64_t offset;     /* bytes from `data` to the first element */
    hst_device *device; /* NULL, or the CPU, for host memory */
    hst_buffer *buffer; /* the buffer that holds the memory, or NULL for the caller's own */
    hst_dtype dtype;
    int32_t rank;
    int64_t shape[HST_MAX_RANK];
    int64_t strides[HST_MAX_RANK]; /* in elements; may be negative */
} hst_array;

/* Gives the bytes of an element, or 0 for no such type. */
HST_API size_t hst_dtype_size(hst_dtype dtype);

/* Gives a type's static name, such as "f32", or NULL for no such type. */
HST_API const char *hst_dtype_name(hst_dtype dtype);

/* Gives a view of `rows` rows of `columns` values that lie one after another. It is checked
 * where it is used.
 * data: the first value's address; on OpenCL, a cl_mem.
 * device: where the memory is; NULL for the host. */
HST_API hst_array hst_array_matrix(void *data, hst_device *device, hst_dtype dtype, int64_t rows,
                                   int64_t columns);

HST_END_DECLS

#endif
