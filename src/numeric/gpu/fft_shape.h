/* How an FFT is laid over a GPU's threads, and how a long one is cut into sweeps. */
#ifndef HST_NUMERIC_GPU_FFT_SHAPE_H
#define HST_NUMERIC_GPU_FFT_SHAPE_H

#include "device/device.h"

/* gpu/fft.clh says what each member does. */
typedef struct hst_fft_shape {
    hst_dtype dtype;
    int bits;
    int points;
    int batch;
    int resident;
    bool columns;
    bool split;
    bool grouped;
} hst_fft_shape;

typedef enum hst_fft_layout {
    HST_FFT_ALONE,   /* one transform a block */
    HST_FFT_ROWS,    /* several, each on consecutive threads */
    HST_FFT_GROUPED, /* rows whose points may start on any thread, as noise that is drawn does */
    HST_FFT_COLUMNS, /* several, which are neighbouring columns in memory */
} hst_fft_layout;

/* log2 of the longest transform that a block can do. */
int hst_fft_block_bits(const hst_device_limits *limits, hst_dtype dtype);

hst_fft_shape hst_fft_shape_for(const hst_device_limits *limits, hst_dtype dtype, int bits,
                                hst_fft_layout layout);

static inline int hst_fft_shape_threads(const hst_fft_shape *shape)
{
    return (1 << shape->bits) / shape->points * shape->batch;
}

int64_t hst_fft_shape_shared_bytes(const hst_fft_shape *shape);

/* Prints the shape as the definitions that gpu/fft.clh needs. */
void hst_fft_shape_defines(const hst_fft_shape *shape, char *text, size_t size);

/* A long transform has one sweep over rows, of this many bits. The others are over columns. */
int hst_fft_row_bits(const hst_device_limits *limits, hst_dtype dtype, int size_bits);

enum { HST_FFT_MAX_SWEEPS = 8 };

/* Cuts `bits` into the fewest sweeps over columns, but at least `fewest`, and gives their number.
 */
int hst_fft_cut(const hst_device_limits *limits, hst_dtype dtype, int bits, int fewest,
                int sweep_bits[HST_FFT_MAX_SWEEPS]);

/* The sweeps of a long transform whose first, over rows, and last, over columns, are in one kernel.
 * A block takes a tile of as many points in either. */
typedef struct hst_fft_tiling {
    hst_fft_shape first;
    int middle_count;
    int middle_bits[HST_FFT_MAX_SWEEPS];
    hst_fft_shape last;
} hst_fft_tiling;

hst_fft_tiling hst_fft_tiling_for(const hst_device_limits *limits, hst_dtype dtype, int size_bits);

#endif
