/* A GPU's direct sum and overlap-save: their shapes, kernels and launches. */
#ifndef HST_FRACDIFF_GPU_FILTER_H
#define HST_FRACDIFF_GPU_FILTER_H

#include "fracdiff/filter.h"
#include "numeric/gpu/fft_kernel.h"

/* It owns nothing. */
typedef struct hst_gpu_filter {
    hst_device *device;
    hst_dtype dtype;
    int64_t window;
    int threads; /* of the direct kernel */
    int results; /* for each of them */
    bool wants_fft;
    int bits;     /* of overlap-save's transform; 0 if it has none */
    int64_t span; /* results in a piece of the body */
    int64_t direct_tile;
    hst_gpu_kernel direct;
    hst_gpu_kernel redo;
    hst_fft_kernel fused;
    hst_buffer *weights;
    hst_buffer *gains;
    hst_buffer *spectrum;
} hst_gpu_filter;

/* What the kernels need to find each series' steps and tables. */
typedef struct hst_gpu_steps {
    hst_diff_layout layout; /* only its members that are for a GPU alone */
    bool has_windows;
    hst_argument windows;
    hst_buffer *map;
    hst_buffer *refused;
    hst_buffer *untrusted; /* an empty list, with room for every piece */
} hst_gpu_steps;

/* Picks the method and the shapes. It does not read the filter's weights. */
hst_gpu_filter hst_gpu_filter_shape(hst_device *device, const hst_filter *filter);

hst_fft_shape hst_gpu_filter_fft_shape(const hst_gpu_filter *self);

/* `defines` are piece.clh's. Any twiddles stay. */
hst_status hst_gpu_filter_build(hst_gpu_filter *self, const char *defines, hst_error *error);

/* After that, for many series' heads of partial sums before a transform: a warp takes each. */
hst_status hst_gpu_filter_narrow_head(hst_gpu_filter *self, const char *defines, hst_error *error);

/* The most pieces that a series of this length has, in any launch. */
int64_t hst_gpu_filter_pieces(const hst_gpu_filter *self, int64_t length);

/* Makes the list of untrusted pieces for such rows. The caller frees it. */
hst_status hst_gpu_filter_list(const hst_gpu_filter *self, const hst_array *rows, bool empties,
                               hst_stream *stream, hst_buffer **list, hst_error *error);

hst_status hst_gpu_filter_run_head(const hst_gpu_filter *self, const hst_filter_rows *rows,
                                   const hst_gpu_steps *steps, hst_stream *stream,
                                   hst_error *error);

/* The head and the body. */
hst_status hst_gpu_filter_run(const hst_gpu_filter *self, const hst_filter_rows *rows,
                              const hst_gpu_steps *steps, hst_stream *stream, hst_error *error);

/* A GPU driver's own. */
const hst_gpu_filter *hst_gpu_filter_of(const hst_filter_driver *driver);

#endif
