/* Pairs of paths whose transform fits in a block: nothing but the paths touches device memory. */
#include "simulate/noise/fgn/noise.clh"

FFT_KERNEL void fgn_single_block(GLOBAL const vcomplex *RESTRICT twiddles,
                                 GLOBAL const real *RESTRICT amplitudes, philox_keys keys,
                                 uint64_t first_transform, GLOBAL path_element *RESTRICT out,
                                 int64_t offset, int64_t stride, int64_t first_row, int64_t rows,
                                 int length POSITION_PARAMETERS BLEND_PARAMETERS)
{
    FFT_SHARED(cells);
    vcomplex v[FFT_POINTS];
    uint32_t index = BLOCK * FFT_BATCH + FFT_MEMBER;
    vcomplex drift = draw_noise(v, amplitudes, BLEND_OF(index), MOVED_KEYS,
                                MOVED_TRANSFORM + PAIR_OF(index), 0, FFT_BITS);
    vcomplex origin = vcomplex_of(0, 0);
#if SUMMED
    STATIC_SHARED vcomplex origins[FFT_BATCH];
    STATIC_SHARED vcomplex drifts[FFT_BATCH];
    if (FFT_THREAD == 0)
        drifts[FFT_MEMBER] = drift;
#endif
    fft_later_passes(FFT_LAYOUT, v, cells, twiddles);
#if SUMMED
    if (FFT_THREAD == 0)
        origins[FFT_MEMBER] = v[0];
    fft_barrier();
    origin = origins[FFT_MEMBER];
    drift = drifts[FFT_MEMBER];
#endif
    write_paths(v, out + offset, stride, MOVED_ROW(first_row), index, rows, length, FFT_THREAD,
                FFT_THREADS, origin, drift);
}
