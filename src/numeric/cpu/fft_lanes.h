/* The steps of the FFT that fft.h describes, for kernels that fuse their own work into it. */
#ifndef HST_NUMERIC_CPU_FFT_LANES_H
#define HST_NUMERIC_CPU_FFT_LANES_H

#include "numeric/cpu/fft.h"
#include "numeric/cpu/transpose.h"
#include "numeric/portable/dft.h"

INLINE point spread_turn(const real *turn)
{
    return point_of(spread(turn[0]), spread(turn[1]));
}

/* Part by part: GCC copies a whole struct in small pieces, which stall the loads that follow. */
INLINE void store_point(point *to, point value)
{
    to->re = value.re;
    to->im = value.im;
}

INLINE void fft_copy_points(point *to, const point *from, int count)
{
    UNROLL
    for (int i = 0; i < count; i++)
        store_point(to + i, from[i]);
}

INLINE void fft_turn_block(const hst_fft *fft, int64_t block, point v[LANES])
{
    const int64_t fine_blocks = HST_FFT_FINE_POINTS / LANES / LANES;
    const point *fine = (const point *)fft->fine_turns + block % fine_blocks * LANES;
    UNROLL
    for (int i = 1; i < LANES; i++)
        v[i] = point_multiply(v[i], fine[i]);
    if (block < fine_blocks)
        return;
    const real *coarse = (const real *)fft->coarse_turns + block / fine_blocks * 2 * LANES;
    UNROLL
    for (int64_t i = 1; i < LANES; i++)
        v[i] = point_multiply(v[i], spread_turn(coarse + 2 * i));
}

INLINE void fft_transpose_block(point v[LANES])
{
    lanes re[LANES];
    lanes im[LANES];
    UNROLL
    for (int i = 0; i < LANES; i++) {
        re[i] = v[i].re;
        im[i] = v[i].im;
    }
    transpose(re);
    transpose(im);
    UNROLL
    for (int i = 0; i < LANES; i++)
        v[i] = point_of(re[i], im[i]);
}

/* v[k1] holds the inputs from k1 * rows + block * LANES on, and becomes row block * LANES + k1. */
INLINE void fft_block_to_rows(const hst_fft *fft, int64_t block, point v[LANES])
{
    dft(v, LANES);
    fft_turn_block(fft, block, v);
    fft_transpose_block(v);
}

/* The same steps backwards, which end a transform that began with the rows. */
INLINE void fft_rows_to_block(const hst_fft *fft, int64_t block, point v[LANES])
{
    fft_transpose_block(v);
    fft_turn_block(fft, block, v);
    dft(v, LANES);
}

/* Puts a block's rows in bit-reversed order. `place` is the block's own index, reversed. */
INLINE void fft_store_reversed(const hst_fft *fft, int64_t place, const point v[LANES], point *rows)
{
    int64_t blocks = fft->rows / LANES;
    UNROLL
    for (int i = 0; i < LANES; i++)
        store_point(rows + dft_reverse(i, LANES) * blocks + place, v[i]);
}

/* The transform over the rows, from bit-reversed order to natural order. */
void THIS_VARIANT(hst_fft_rows)(const hst_fft *fft, point *rows);

/* Transforms the rows, multiplies them by `spectrum`, whose rows are in bit-reversed order, swaps
 * their parts and transforms them again, from natural order to natural order. */
void THIS_VARIANT(hst_fft_convolve_rows)(const hst_fft *fft, point *rows, const point *spectrum);

#endif
