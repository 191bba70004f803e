/* The last sweep of a long transform, which writes its pair of paths. */
#include "numeric/gpu/fft_sweep.clh"
#include "simulate/fgn/noise.clh"

FFT_KERNEL void fgn_last(GLOBAL const point *RESTRICT turns, GLOBAL const point *RESTRICT work,
                         GLOBAL const point *RESTRICT origins, GLOBAL const point *RESTRICT drifts,
                         int size_bits, GLOBAL real *RESTRICT out, int64_t offset, int64_t stride,
                         int64_t first_row, int64_t rows, int length)
{
    FFT_SHARED(cells);
    point v[FFT_POINTS];
    sweep_place place = sweep_locate(size_bits);
    sweep_load(v, work, place, place.column_bits);
    fft(v, cells, turns);
    point origin = SUMMED ? origins[place.transform] : point_of(0, 0);
    point drift = SUMMED ? drifts[place.transform] : point_of(0, 0);
    write_paths(v, out + offset, stride, first_row, place.transform, rows, length,
                sweep_index(place, 0), FFT_THREADS << place.column_bits, origin, drift);
}
