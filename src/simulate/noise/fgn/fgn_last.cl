/* The last sweep of a long transform, which writes its pair of paths. */
#include "numeric/gpu/fft_sweep.clh"
#include "simulate/noise/fgn/noise.clh"

FFT_KERNEL void fgn_last(GLOBAL const vcomplex *RESTRICT twiddles,
                         GLOBAL const vcomplex *RESTRICT work,
                         GLOBAL const vcomplex *RESTRICT origins,
                         GLOBAL const vcomplex *RESTRICT drifts, int size_bits,
                         GLOBAL real *RESTRICT out, int64_t offset, int64_t stride,
                         int64_t first_row, int64_t rows, int length POSITION_PARAMETERS)
{
    FFT_SHARED(cells);
    vcomplex v[FFT_POINTS];
    sweep_place place = sweep_locate(size_bits);
    sweep_load(v, work, place, place.column_bits);
    fft(v, cells, twiddles);
    vcomplex origin = SUMMED ? origins[place.transform] : vcomplex_of(0, 0);
    vcomplex drift = SUMMED ? drifts[place.transform] : vcomplex_of(0, 0);
    write_paths(v, out + offset, stride, MOVED_ROW(first_row), place.transform, rows, length,
                sweep_index(place, 0), FFT_THREADS << place.column_bits, origin, drift);
}
