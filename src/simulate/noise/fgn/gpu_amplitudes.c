/* fGn's amplitudes for one exponent, worked out on a GPU. */
#include "base/error.h"
#include "device/array.h"
#include "simulate/noise/fgn/fgn.h"
#include "simulate/noise/fgn/spectrum.h"

#include <math.h>

#define INLINE static inline
#include "simulate/noise/fgn/portable/slot.h"

extern const char hst_source_fgn_amplitudes[];
extern const char hst_source_fgn_blend[];

enum { THREADS = 64 };

hst_status hst_fgn_amplitudes_gpu(hst_device *device, const hst_embedding *embedding,
                                  const hst_slot_order *order, double hurst, double deviation,
                                  hst_stream *stream, hst_buffer **amplitudes, hst_error *error)
{
    hst_gpu_kernel kernel = {.threads = THREADS};
    HST_TRY(hst_gpu_kernel_build(device, hst_source_fgn_amplitudes, "fgn_amplitudes", HST_F64,
                                 &kernel.kernel, error, "-DTHREADS=%d -DSTORED=%s", THREADS,
                                 embedding->dtype == HST_F32 ? "float" : "double"));
    hst_fgn_series series;
    hst_fgn_series_of(hurst, embedding->size, &series);
    double scale = deviation * sqrt(2 * M_LN2 / (double)embedding->size);
    int summed = embedding->summed;
    int64_t count = embedding->size / 2 + hst_power_of_two(order->entry_bits);
    int64_t bytes = embedding->size * (int64_t)hst_dtype_size(embedding->dtype);
    HST_TRY(hst_buffer_create(device, bytes, stream, amplitudes, error));
    hst_argument arguments[] = {HST_VALUE(series), HST_VALUE(scale), HST_VALUE(summed),
                                HST_VALUE(*order), HST_BUFFER(*amplitudes)};
    return hst_gpu_kernel_launch(&kernel, hst_divide_up(count, THREADS), arguments,
                                 HST_COUNT(arguments), stream, error);
}

hst_status hst_blend_gpu(const hst_values *values, const hst_embedding *embedding,
                         const hst_spectrum *spectrum, bool shows_invalid, hst_stream *stream,
                         hst_buffer **amplitudes, hst_error *error)
{
    const hst_drawn *drawn = &values->drawn[hst_values_exponent_label(values)];
    const hst_blend *blend = &spectrum->blend;
    hst_dtype dtype = embedding->dtype;
    hst_gpu_kernel kernel = {.threads = THREADS};
    HST_TRY(hst_gpu_kernel_build(values->device, hst_source_fgn_blend, "fgn_blend", dtype,
                                 &kernel.kernel, error, "-DTHREADS=%d -DTERMS=%d -DGIVEN=%s",
                                 THREADS, blend->terms,
                                 drawn->array.dtype == HST_F32 ? "float" : "double"));
    HST_TRY(hst_buffer_create(values->device, embedding->size * (int64_t)hst_dtype_size(dtype),
                              stream, amplitudes, error));
    HST_TRY(hst_array_use(&drawn->array, stream, error));
    int64_t offset = hst_element_offset(&drawn->array);
    const hst_real_argument reals[] = {hst_real_of(drawn->low, dtype),
                                       hst_real_of(drawn->high, dtype),
                                       hst_real_of(shows_invalid ? NAN : drawn->low, dtype),
                                       hst_real_of(blend->shift, dtype),
                                       hst_real_of(blend->log_step, dtype),
                                       hst_real_of(blend->sigma, dtype)};
    hst_argument arguments[] = {
        HST_MEMORY(&drawn->array), HST_VALUE(offset),          HST_REAL(reals[0], dtype),
        HST_REAL(reals[1], dtype), HST_REAL(reals[2], dtype),  HST_REAL(reals[3], dtype),
        HST_REAL(reals[4], dtype), HST_REAL(reals[5], dtype),  HST_VALUE(blend->first_panel),
        HST_VALUE(blend->panels),  HST_VALUE(embedding->size), HST_BUFFER(spectrum->amplitudes),
        HST_BUFFER(*amplitudes)};
    return hst_gpu_kernel_launch(&kernel, hst_divide_up(embedding->size, THREADS), arguments,
                                 HST_COUNT(arguments), stream, error);
}
