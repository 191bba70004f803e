/* A kernel built around a block's FFT, with the table of twiddles that is its first argument. */
#ifndef HST_NUMERIC_GPU_FFT_KERNEL_H
#define HST_NUMERIC_GPU_FFT_KERNEL_H

#include "numeric/gpu/fft_shape.h"
#include "numeric/gpu/kernel.h"

typedef struct hst_fft_kernel {
    hst_gpu_kernel launch;
    hst_fft_shape shape;
    hst_buffer *twiddles;
} hst_fft_kernel;

/* Refuses a device that lacks the precision, or is too small for these kernels. */
hst_status hst_fft_check_device(const hst_device *device, hst_dtype dtype, hst_error *error);

/* For each pass after the first, the twiddles of each of its stages, as fft_stage reads them. */
hst_status hst_fft_upload_twiddles(hst_device *device, const hst_fft_shape *shape,
                                   hst_buffer **twiddles, hst_error *error);

/* After a failure, or when zeroed, `kernel` may still be freed. */
hst_status hst_fft_kernel_create(hst_device *device, hst_fft_shape shape, const char *source,
                                 const char *name, const char *defines, hst_fft_kernel *kernel,
                                 hst_error *error);
void hst_fft_kernel_free(hst_fft_kernel *kernel);

/* The same with no twiddles, for a caller that has them. */
hst_status hst_fft_kernel_build(hst_device *device, hst_fft_shape shape, const char *source,
                                const char *name, const char *defines, hst_fft_kernel *kernel,
                                hst_error *error);

/* Launches enough blocks for `transforms` of the block's size. */
hst_status hst_fft_kernel_launch(const hst_fft_kernel *kernel, int64_t transforms,
                                 const hst_argument *arguments, size_t count, hst_stream *stream,
                                 hst_error *error);

/* The sweeps between the first and the last of a long transform. */
typedef struct hst_fft_middle {
    int count;
    hst_fft_kernel sweeps[HST_FFT_MAX_SWEEPS];
} hst_fft_middle;

hst_status hst_fft_middle_create(hst_device *device, hst_dtype dtype, const int *sweep_bits,
                                 int count, hst_fft_middle *middle, hst_error *error);
void hst_fft_middle_free(hst_fft_middle *middle);

/* Carries on `transforms` of 2^size_bits points in work[0], whose first sweep had 2^span_bits. It
 * swaps the two buffers as it goes, so that the result is in work[0]. */
hst_status hst_fft_middle_run(const hst_fft_middle *middle, int64_t transforms, int size_bits,
                              int span_bits, hst_buffer *work[2], hst_stream *stream,
                              hst_error *error);

#endif
