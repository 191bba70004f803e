/* The GPU's method for windows too long for a block: FFT convolution in sweeps over device memory,
 * in the rounds that round.clh describes. */
#ifndef HST_FRACDIFF_GPU_SWEEPS_H
#define HST_FRACDIFF_GPU_SWEEPS_H

#include "fracdiff/filter.h"
#include "numeric/gpu/fft_kernel.h"

typedef struct hst_diff_sweeps {
    hst_device *device;
    int size_bits;
    int64_t group; /* indices in a group */
    hst_gpu_kernel survey;
    hst_gpu_kernel link;
    hst_buffer *spectrum;
    int depth; /* sweeps on the way down, and on the way up */
    hst_fft_kernel down[HST_FFT_MAX_SWEEPS];
    hst_fft_kernel turn;
    hst_fft_kernel up[HST_FFT_MAX_SWEEPS];
} hst_diff_sweeps;

/* After a failure, or when zeroed, `sweeps` may still be freed. */
hst_status hst_diff_sweeps_create(hst_device *device, const hst_filter *filter,
                                  hst_diff_sweeps *sweeps, hst_error *error);
void hst_diff_sweeps_free(hst_diff_sweeps *sweeps);

/* It waits for the stream, to learn whether another round is needed. */
hst_status hst_diff_sweeps_run(const hst_diff_sweeps *sweeps, hst_buffer *gains,
                               const hst_filter_rows *rows, const hst_diff_layout *layout,
                               hst_stream *stream, hst_error *error);

#endif
