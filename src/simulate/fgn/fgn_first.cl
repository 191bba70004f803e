/* The first sweep of a long transform, which draws its noise, and notes a running sum's drift. */
#include "numeric/gpu/fft_sweep.clh"
#include "simulate/fgn/noise.clh"

FFT_KERNEL void fgn_first(GLOBAL const point *RESTRICT turns,
                          GLOBAL const point *RESTRICT amplitudes, philox_keys keys,
                          uint64_t first_transform, GLOBAL point *RESTRICT work,
                          GLOBAL point *RESTRICT drifts, int size_bits BLEND_PARAMETERS)
{
    FFT_SHARED(cells);
    point v[FFT_POINTS];
    sweep_place place = sweep_locate(size_bits);
    draw_noise(v, amplitudes + place.column * (FFT_SIZE / 2) + FFT_THREAD,
               BLEND_OF(place.transform), keys, first_transform + PAIR_OF(place.transform),
               sweep_index(place, 0), FFT_THREADS << place.column_bits, size_bits);
    if (SUMMED && sweep_index(place, 0) == 0)
        drifts[place.transform] = drift_of(v[0]);
    fft(v, cells, turns);
    sweep_store(v, work, place, 0);
}
