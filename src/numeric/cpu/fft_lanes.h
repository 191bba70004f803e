/* The steps of the FFT that fft.h describes, for kernels that fuse their own work into it. */
#ifndef HST_NUMERIC_CPU_FFT_LANES_H
#define HST_NUMERIC_CPU_FFT_LANES_H

#include "numeric/cpu/fft.h"
#include "numeric/cpu/transpose.h"
#include "numeric/portable/dft.h"

INLINE vcomplex splat_twiddle(const real *twiddle)
{
    return vcomplex_of(vsplat(twiddle[0]), vsplat(twiddle[1]));
}

/* Member by member: GCC copies a struct with narrow stores, which defeat store forwarding. */
INLINE void vcomplex_store(vcomplex *to, vcomplex value)
{
    to->re = value.re;
    to->im = value.im;
}

INLINE void fft_copy_points(vcomplex *to, const vcomplex *from, int count)
{
    UNROLL
    for (int i = 0; i < count; i++)
        vcomplex_store(to + i, from[i]);
}

INLINE void fft_twiddle_block(const hst_fft *fft, int64_t block, vcomplex v[LANES])
{
    const int64_t fine_blocks = HST_FFT_FINE_POINTS / LANES / LANES;
    const vcomplex *fine = (const vcomplex *)fft->fine_twiddles + block % fine_blocks * LANES;
    UNROLL
    for (int i = 1; i < LANES; i++)
        v[i] = vcomplex_mul(v[i], fine[i]);
    if (block < fine_blocks)
        return;
    const real *coarse = (const real *)fft->coarse_twiddles + block / fine_blocks * 2 * LANES;
    UNROLL
    for (int64_t i = 1; i < LANES; i++)
        v[i] = vcomplex_mul(v[i], splat_twiddle(coarse + 2 * i));
}

INLINE void fft_transpose_block(vcomplex v[LANES])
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
        v[i] = vcomplex_of(re[i], im[i]);
}

/* v[k1] holds the inputs from k1 * rows + block * LANES on, and becomes row block * LANES + k1. */
INLINE void fft_block_to_rows(const hst_fft *fft, int64_t block, vcomplex v[LANES])
{
    dft(v, LANES);
    fft_twiddle_block(fft, block, v);
    fft_transpose_block(v);
}

/* The same steps backwards, which end a transform that began with the rows. */
INLINE void fft_rows_to_block(const hst_fft *fft, int64_t block, vcomplex v[LANES])
{
    fft_transpose_block(v);
    fft_twiddle_block(fft, block, v);
    dft(v, LANES);
}

/* Puts a block's rows in bit-reversed order. `place` is the block's own index, reversed. */
INLINE void fft_store_reversed(const hst_fft *fft, int64_t place, const vcomplex v[LANES],
                               vcomplex *rows)
{
    int64_t blocks = fft->rows / LANES;
    UNROLL
    for (int i = 0; i < LANES; i++)
        vcomplex_store(rows + dft_reverse(i, LANES) * blocks + place, v[i]);
}

/* The transform over the rows, from bit-reversed order to natural order. */
void THIS_VARIANT(hst_fft_rows)(const hst_fft *fft, vcomplex *rows);

/* Transforms the rows, multiplies them by `spectrum`, whose rows are in bit-reversed order, swaps
 * their parts and transforms them again, from natural order to natural order. */
void THIS_VARIANT(hst_fft_convolve_rows)(const hst_fft *fft, vcomplex *rows,
                                         const vcomplex *spectrum);

#endif
