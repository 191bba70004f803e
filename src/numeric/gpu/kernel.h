/* Building and launching the embedded kernels, which CUDA and OpenCL share. */
#ifndef HST_NUMERIC_GPU_KERNEL_H
#define HST_NUMERIC_GPU_KERNEL_H

#include "base/size.h"
#include "device/device.h"

#include <string.h>

/* Initialisers for an hst_argument. */
#define HST_VALUE(variable)                            \
    {                                                  \
        .value = &(variable), .size = sizeof(variable) \
    }
#define HST_BUFFER(handle) \
    {                      \
        .buffer = (handle) \
    }
/* An array's memory, which the kernel takes with hst_element_offset, since a cl_mem has none. */
#define HST_MEMORY(array)                               \
    {                                                   \
        .value = &(array)->data, .size = sizeof(void *) \
    }

/* A kernel's `real` argument. Declare it with hst_real_of. */
typedef union hst_real_argument {
    float narrow;
    double wide;
} hst_real_argument;
#define HST_REAL(variable, dtype)                           \
    {                                                       \
        .value = &(variable), .size = hst_dtype_size(dtype) \
    }

static inline hst_real_argument hst_real_of(double value, hst_dtype dtype)
{
    return dtype == HST_F32 ? (hst_real_argument){.narrow = (float)value}
                            : (hst_real_argument){.wide = value};
}

/* The same as a member of a struct that both precisions share. */
static inline uint64_t hst_real_bits(double value, hst_dtype dtype)
{
    hst_real_argument number = hst_real_of(value, dtype);
    uint64_t bits = 0;
    if (dtype == HST_F32)
        memcpy(&bits, &number.narrow, sizeof number.narrow);
    else
        memcpy(&bits, &number.wide, sizeof number.wide);
    return bits;
}

static inline int64_t hst_element_offset(const hst_array *array)
{
    return array->offset / (int64_t)hst_dtype_size(array->dtype);
}

typedef struct hst_gpu_kernel {
    hst_kernel *kernel;
    int threads;
    size_t shared_bytes;
} hst_gpu_kernel;

/* Compiles `name` with REAL_BITS and the definitions that `format` prints. */
hst_status hst_gpu_kernel_build(hst_device *device, const char *source, const char *name,
                                hst_dtype dtype, hst_kernel **kernel, hst_error *error,
                                const char *format, ...) __attribute__((format(printf, 7, 8)));

hst_status hst_gpu_kernel_launch(const hst_gpu_kernel *kernel, int64_t blocks,
                                 const hst_argument *arguments, size_t count, hst_stream *stream,
                                 hst_error *error);

/* A new buffer that holds a copy of `table`. */
hst_status hst_gpu_upload(hst_device *device, const void *table, int64_t bytes, hst_buffer **buffer,
                          hst_error *error);

/* The same for doubles, which are rounded to `dtype`. */
hst_status hst_gpu_upload_reals(hst_device *device, const double *values, int64_t count,
                                hst_dtype dtype, hst_buffer **buffer, hst_error *error);

/* These two are the same but do not wait: the copy is queued on a resolved stream, unless that is
 * NULL. The host's memory is free again when they return. */
hst_status hst_gpu_send(hst_device *device, const void *table, int64_t bytes, hst_stream *stream,
                        hst_buffer **buffer, hst_error *error);
hst_status hst_gpu_send_reals(hst_device *device, const double *values, int64_t count,
                              hst_dtype dtype, hst_stream *stream, hst_buffer **buffer,
                              hst_error *error);

#endif
