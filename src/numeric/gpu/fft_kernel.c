#include "numeric/gpu/fft_kernel.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/size.h"
#include "numeric/twiddle.h"

#include <stdlib.h>
#include <string.h>

extern const char hst_source_fft_middle[];

enum { MAX_ARGUMENTS = 32, MIN_BLOCK_BITS = 10 };

hst_status hst_fft_check_device(const hst_device *device, hst_dtype dtype, hst_error *error)
{
    const hst_device_limits *limits = hst_device_limits_of(device);
    if (dtype == HST_F64 && !limits->has_f64)
        return HST_FAIL(error, HST_UNSUPPORTED, "%s has no f64; use f32, or another device",
                        hst_device_name(device));
    if (limits->max_threads < 128 || hst_fft_block_bits(limits, dtype) < MIN_BLOCK_BITS)
        return HST_FAIL(error, HST_UNSUPPORTED,
                        "%s gives a block %d threads and %lld bytes of shared memory; the kernels "
                        "need 128 and 16384",
                        hst_device_name(device), limits->max_threads,
                        (long long)limits->max_shared_bytes);
    return HST_OK;
}

/* fracdiff/gpu/diff_weights.cl makes the same table on the device. */
hst_status hst_fft_upload_twiddles(hst_device *device, const hst_fft_shape *shape,
                                   hst_buffer **twiddles, hst_error *error)
{
    int64_t size = hst_power_of_two(shape->bits);
    size_t point_bytes = 2 * hst_dtype_size(shape->dtype);
    void *table = hst_allocate(size, point_bytes);
    if (!table)
        return HST_FAIL(error, HST_OUT_OF_MEMORY, "no memory for an FFT's table");
    int64_t count = 0;
    hst_store_complex(table, shape->dtype, 0, hst_twiddle(0, 1));
    for (int64_t span = shape->points; span < size; span *= shape->points) {
        int64_t radix = hst_min(shape->points, size / span);
        for (int64_t reach = 1; reach < radix; reach *= 2)
            for (int64_t j = 0; j < (reach + 1) / 2 * span; j++)
                hst_store_complex(table, shape->dtype, count++, hst_twiddle(j, 2 * reach * span));
    }
    int64_t bytes = hst_max(count, 1) * (int64_t)point_bytes;
    hst_status status = hst_gpu_upload(device, table, bytes, twiddles, error);
    free(table);
    return status;
}

hst_status hst_fft_kernel_build(hst_device *device, hst_fft_shape shape, const char *source,
                                const char *name, const char *defines, hst_fft_kernel *kernel,
                                hst_error *error)
{
    *kernel = (hst_fft_kernel){.shape = shape, .launch.threads = hst_fft_shape_threads(&shape)};
    if (hst_device_limits_of(device)->kind == HST_DEVICE_CUDA)
        kernel->launch.shared_bytes = (size_t)hst_fft_shape_shared_bytes(&shape);
    char shape_defines[256];
    hst_fft_shape_defines(&shape, shape_defines, sizeof shape_defines);
    return hst_gpu_kernel_build(device, source, name, shape.dtype, &kernel->launch.kernel, error,
                                "%s %s", shape_defines, defines);
}

hst_status hst_fft_kernel_create(hst_device *device, hst_fft_shape shape, const char *source,
                                 const char *name, const char *defines, hst_fft_kernel *kernel,
                                 hst_error *error)
{
    HST_TRY(hst_fft_kernel_build(device, shape, source, name, defines, kernel, error));
    return hst_fft_upload_twiddles(device, &shape, &kernel->twiddles, error);
}

void hst_fft_kernel_free(hst_fft_kernel *kernel)
{
    hst_buffer_free(kernel->twiddles);
    kernel->twiddles = NULL;
}

hst_status hst_fft_kernel_launch(const hst_fft_kernel *kernel, int64_t transforms,
                                 const hst_argument *arguments, size_t count, hst_stream *stream,
                                 hst_error *error)
{
    hst_argument all[MAX_ARGUMENTS] = {HST_BUFFER(kernel->twiddles)};
    memcpy(all + 1, arguments, count * sizeof *arguments);
    return hst_gpu_kernel_launch(&kernel->launch, hst_divide_up(transforms, kernel->shape.batch),
                                 all, count + 1, stream, error);
}

hst_status hst_fft_middle_create(hst_device *device, hst_dtype dtype, const int *sweep_bits,
                                 int count, hst_fft_middle *middle, hst_error *error)
{
    *middle = (hst_fft_middle){.count = count};
    for (int i = 0; i < count; i++) {
        hst_fft_shape shape =
            hst_fft_shape_for(hst_device_limits_of(device), dtype, sweep_bits[i], HST_FFT_COLUMNS);
        HST_TRY(hst_fft_kernel_create(device, shape, hst_source_fft_middle, "fft_middle", "",
                                      &middle->sweeps[i], error));
    }
    return HST_OK;
}

void hst_fft_middle_free(hst_fft_middle *middle)
{
    for (int i = 0; i < middle->count; i++)
        hst_fft_kernel_free(&middle->sweeps[i]);
}

hst_status hst_fft_middle_run(const hst_fft_middle *middle, int64_t transforms, int size_bits,
                              int span_bits, hst_buffer *work[2], hst_stream *stream,
                              hst_error *error)
{
    for (int i = 0; i < middle->count; i++) {
        const hst_fft_kernel *sweep = &middle->sweeps[i];
        hst_argument arguments[] = {HST_BUFFER(work[0]), HST_BUFFER(work[1]), HST_VALUE(size_bits),
                                    HST_VALUE(span_bits)};
        HST_TRY(hst_fft_kernel_launch(sweep, transforms << (size_bits - sweep->shape.bits),
                                      arguments, HST_COUNT(arguments), stream, error));
        span_bits += sweep->shape.bits;
        work[0] = arguments[1].buffer;
        work[1] = arguments[0].buffer;
    }
    return HST_OK;
}
