#include "numeric/gpu/kernel.h"

#include "base/error.h"
#include "base/memory.h"
#include "device/builtin.h"
#include "numeric/twiddle.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

hst_status hst_gpu_kernel_build(hst_device *device, const char *source, const char *name,
                                hst_dtype dtype, hst_kernel **kernel, hst_error *error,
                                const char *format, ...)
{
    char defines[512];
    int used = snprintf(defines, sizeof defines, "-DREAL_BITS=%zu ", 8 * hst_dtype_size(dtype));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(defines + used, sizeof defines - (size_t)used, format, arguments);
    va_end(arguments);
    return hst_builtin_kernel(device, source, defines, name, kernel, error);
}

hst_status hst_gpu_kernel_launch(const hst_gpu_kernel *kernel, int64_t blocks,
                                 const hst_argument *arguments, size_t count, hst_stream *stream,
                                 hst_error *error)
{
    hst_launch launch = {
        .grid = {blocks}, .block = {kernel->threads}, .shared_bytes = kernel->shared_bytes};
    return hst_kernel_launch(kernel->kernel, &launch, arguments, count, stream, error);
}

hst_status hst_gpu_upload(hst_device *device, const void *table, int64_t bytes, hst_buffer **buffer,
                          hst_error *error)
{
    HST_TRY(hst_buffer_create(device, bytes, NULL, buffer, error));
    return hst_buffer_write(*buffer, 0, table, bytes, NULL, error);
}

hst_status hst_gpu_send(hst_device *device, const void *table, int64_t bytes, hst_stream *stream,
                        hst_buffer **buffer, hst_error *error)
{
    if (!stream || hst_device_limits_of(device)->kind == HST_DEVICE_CPU)
        return hst_gpu_upload(device, table, bytes, buffer, error);
    HST_SCOPED(buffer) pinned = NULL;
    HST_TRY(hst_buffer_create_pinned(device, bytes, &pinned, error));
    memcpy(hst_buffer_data(pinned), table, (size_t)bytes);
    HST_TRY(hst_buffer_create(device, bytes, stream, buffer, error));
    return hst_buffer_copy(*buffer, 0, pinned, 0, bytes, stream, error);
}

hst_status hst_gpu_upload_reals(hst_device *device, const double *values, int64_t count,
                                hst_dtype dtype, hst_buffer **buffer, hst_error *error)
{
    return hst_gpu_send_reals(device, values, count, dtype, NULL, buffer, error);
}

hst_status hst_gpu_send_reals(hst_device *device, const double *values, int64_t count,
                              hst_dtype dtype, hst_stream *stream, hst_buffer **buffer,
                              hst_error *error)
{
    void *table = hst_allocate(count, hst_dtype_size(dtype));
    if (!table)
        return HST_FAIL_MEMORY(error, "a table");
    for (int64_t i = 0; i < count; i++)
        hst_store_real(table, dtype, i, values[i]);
    hst_status status =
        hst_gpu_send(device, table, count * (int64_t)hst_dtype_size(dtype), stream, buffer, error);
    free(table);
    return status;
}
