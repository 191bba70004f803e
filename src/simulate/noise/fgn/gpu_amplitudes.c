/* fGn's amplitudes for one exponent, worked out on a GPU. */
#include "base/error.h"
#include "simulate/noise/fgn/fgn.h"
#include "simulate/noise/fgn/spectrum.h"

#include <math.h>

#define INLINE static inline
#include "simulate/noise/fgn/portable/slot.h"

extern const char hst_source_fgn_amplitudes[];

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
