/* The first sweep of a long transform, which draws its noise, and notes a running sum's drift. */
#include "numeric/gpu/fft_sweep.clh"
#include "simulate/noise/fgn/noise.clh"

FFT_KERNEL void fgn_first(GLOBAL const vcomplex *RESTRICT twiddles,
                          GLOBAL const vcomplex *RESTRICT amplitudes, philox_keys keys,
                          uint64_t first_transform, GLOBAL vcomplex *RESTRICT work,
                          GLOBAL vcomplex *RESTRICT drifts,
                          int size_bits POSITION_PARAMETERS BLEND_PARAMETERS)
{
    FFT_SHARED(cells);
    vcomplex v[FFT_POINTS];
    sweep_place place = sweep_locate(size_bits);
    draw_noise(v, amplitudes + place.column * (FFT_SIZE / 2) + FFT_THREAD,
               BLEND_OF(place.transform), MOVED_KEYS, MOVED_TRANSFORM + PAIR_OF(place.transform),
               sweep_index(place, 0), FFT_THREADS << place.column_bits, size_bits);
    if (SUMMED && sweep_index(place, 0) == 0)
        drifts[place.transform] = drift_of(v[0]);
    fft(v, cells, twiddles);
    sweep_store(v, work, place, 0);
}
