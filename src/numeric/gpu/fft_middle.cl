/* A sweep of a long transform that has nothing fused into it. */
#include "numeric/gpu/fft_sweep.clh"

FFT_KERNEL void fft_middle(GLOBAL const vcomplex *RESTRICT twiddles,
                           GLOBAL const vcomplex *RESTRICT in, GLOBAL vcomplex *RESTRICT out,
                           int size_bits, int span_bits)
{
    FFT_SHARED(cells);
    vcomplex v[FFT_POINTS];
    sweep_place place = sweep_locate(size_bits);
    sweep_load(v, in, place, span_bits);
    fft(v, cells, twiddles);
    sweep_store(v, out, place, span_bits);
}
