/* The sweeps of a round that have work fused into them. SWEEP picks one: the first, which reads the
 * series; the turn, which ends the forward transform, multiplies and begins the inverse; or the
 * last, which writes the results. */
#include "fracdiff/gpu/round.clh"
#include "numeric/gpu/fft_sweep.clh"

#define FIRST 0
#define TURN 1
#define LAST 2

/* The scale that keeps a transform from overflowing, or its inverse. */
INLINE real round_scale(round_state state, int sign)
{
    return state.top < SIZE_OF_HUGE ? 1 : ldexp(REAL(1.0), sign * HUGE_BITS);
}

INLINE real round_level(GLOBAL const real *in, piece own, round_state state)
{
    real first = in[own.in + own.from];
    return size_of(first) < state.ceiling ? first : 0;
}

#if SWEEP == FIRST

INLINE real load_deviation(GLOBAL const real *in, piece own, int index, round_state state,
                           real level)
{
    real value = is_between(index, own.low, own.high) ? in[own.in + index] : level;
    real scale = round_scale(state, -1);
    return size_of(value) < state.ceiling ? multiply_add(value, scale, -level * scale) : 0;
}

FFT_KERNEL void diff_sweep(GLOBAL const point *RESTRICT turns,
                           GLOBAL const round_state *RESTRICT states, int size_bits,
                           GLOBAL const real *RESTRICT in, hst_diff_layout layout,
                           uint32_t first_piece, GLOBAL point *RESTRICT work)
{
    FFT_SHARED(cells);
    point v[FFT_POINTS];
    sweep_place place = sweep_locate(size_bits);
    round_state state = states[place.transform];
    piece own = piece_locate(layout, first_piece + place.transform);
    real level = round_level(in, own, state);
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++) {
        int index = (int)sweep_index(place, i);
        v[i] = point_of(load_deviation(in, own, index, state, level),
                        load_deviation(in, own, index + (int)layout.span / 2, state, level));
    }
    fft(v, cells, turns);
    sweep_store(v, work, place, 0);
}

#elif SWEEP == TURN

FFT_KERNEL void diff_sweep(GLOBAL const point *RESTRICT turns,
                           GLOBAL const point *RESTRICT spectrum, int size_bits,
                           GLOBAL const point *RESTRICT in, GLOBAL point *RESTRICT out)
{
    FFT_SHARED(cells);
    point v[FFT_POINTS];
    sweep_place place = sweep_locate(size_bits);
    sweep_load(v, in, place, place.column_bits);
    fft(v, cells, turns);
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++) {
        point term =
            spectrum_term(spectrum, sweep_index(place, i), 1U << size_bits, i >= FFT_POINTS / 2);
        v[i] = point_swap(point_multiply(v[i], term));
    }
    fft_barrier();
    fft(v, cells, turns);
    sweep_store(v, out, place, 0);
}

#else

FFT_KERNEL void diff_sweep(GLOBAL const point *RESTRICT turns,
                           GLOBAL const round_state *RESTRICT states, int size_bits,
                           GLOBAL const real *RESTRICT in, hst_diff_layout layout,
                           uint32_t first_piece, GLOBAL const point *RESTRICT work,
                           GLOBAL const group_survey *RESTRICT groups, uint32_t group_count,
                           GLOBAL const real *RESTRICT gains, GLOBAL real *RESTRICT out)
{
    FFT_SHARED(cells);
    point v[FFT_POINTS];
    sweep_place place = sweep_locate(size_bits);
    sweep_load(v, work, place, place.column_bits);
    fft(v, cells, turns);
    round_state state = states[place.transform];
    piece own = piece_locate(layout, first_piece + place.transform);
    real level = round_level(in, own, state);
    groups += (int64_t)place.transform * group_count;
    UNROLL
    for (int i = 0; i < 2 * FFT_POINTS; i++) {
        int in_segment = (int)sweep_index(place, i / 2);
        int index = in_segment + i % 2 * ((int)layout.span / 2);
        if (in_segment < (int)layout.halo || !is_between(index, own.from, own.high) ||
            !state.ceiling)
            continue;
        group_survey group = groups[index / GROUP];
        real deviation = (i % 2 ? v[i / 2].re : v[i / 2].im) * round_scale(state, 1);
        if (index < group.first && index >= group.before + (int)layout.window)
            out[own.out + index] =
                multiply_add(level, piece_gain(gains, layout, own, index), deviation);
        else if (state.ceiling == SIZE_OF_INFINITY)
            out[own.out + index] = NAN;
    }
}

#endif
