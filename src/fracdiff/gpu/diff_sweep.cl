/* The sweeps of a round, which work in place. Those on the way down transform the columns of ever
 * shorter parts of the piece, the turn convolves each row that is left, and those on the way up
 * undo the first ones. SWEEP picks one. The first reads the series, and the last writes results. */
#include "fracdiff/gpu/convolve.clh"
#include "fracdiff/gpu/round.clh"
#include "numeric/gpu/fft_sweep.clh"

#define FIRST 0
#define DOWN 1
#define TURN 2
#define UP 3
#define LAST 4

/* What joins a column to the others of its part. With `quarter` it has the column's twist too. */
INLINE void turn_column(vcomplex *v, sweep_place place, uint32_t quarter)
{
    sweep_twiddle_points(v, place.column * (4 * FFT_THREAD - quarter),
                         place.column * 4 * FFT_THREADS, place.column_bits + FFT_BITS + 2);
}

INLINE void put_back(const vcomplex *v, GLOBAL vcomplex *work, sweep_place place)
{
    work += sweep_start(place);
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++)
        work[sweep_index(place, i)] = v[i];
}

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
    return size_of(value) < state.ceiling ? vfma(value, scale, -level * scale) : 0;
}

FFT_KERNEL void diff_sweep(GLOBAL const vcomplex *RESTRICT twiddles, GLOBAL vcomplex *RESTRICT work,
                           int size_bits, GLOBAL const vcomplex *RESTRICT spectrum,
                           GLOBAL const round_state *RESTRICT states,
                           GLOBAL const real *RESTRICT in, hst_diff_layout layout,
                           uint32_t first_piece)
{
    FFT_SHARED(cells);
    vcomplex v[FFT_POINTS];
    sweep_place place = sweep_locate(size_bits);
    round_state state = states[place.transform];
    piece own = piece_locate(layout, 0, 0, first_piece + place.transform);
    real level = round_level(in, own, state);
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++) {
        int index = (int)sweep_index(place, i);
        v[i] = vcomplex_of(load_deviation(in, own, index, state, level),
                           load_deviation(in, own, index + (1 << size_bits), state, level));
    }
    twist(v, spectrum + (1 << size_bits));
    fft(v, cells, twiddles);
    turn_column(v, place, 1);
    put_back(v, work, place);
}

#elif SWEEP == DOWN || SWEEP == UP

FFT_KERNEL void diff_sweep(GLOBAL const vcomplex *RESTRICT twiddles, GLOBAL vcomplex *RESTRICT work)
{
    FFT_SHARED(cells);
    vcomplex v[FFT_POINTS];
    sweep_place place = sweep_locate(PART_BITS);
    sweep_fetch(v, work, place);
    if (SWEEP == UP)
        turn_column(v, place, 0);
    fft(v, cells, twiddles);
    if (SWEEP == DOWN)
        turn_column(v, place, 0);
    put_back(v, work, place);
}

#elif SWEEP == TURN

FFT_KERNEL void diff_sweep(GLOBAL const vcomplex *RESTRICT twiddles, GLOBAL vcomplex *RESTRICT work,
                           int size_bits, GLOBAL const vcomplex *RESTRICT spectrum)
{
    FFT_SHARED(cells);
    vcomplex v[FFT_POINTS];
    sweep_place place = sweep_locate(FFT_BITS);
    sweep_fetch(v, work, place);
    spectrum += (uint32_t)sweep_start(place) & ((1U << size_bits) - 1);
    int zero = size_bits >> 8;
    convolve(v, cells, twiddles, spectrum, zero);
    put_back(v, work, place);
}

#else

/* Without `has_gaps` it needs no branches, so the loads of the gains overlap. */
INLINE void store_results(const vcomplex *v, sweep_place place, round_state state, real level,
                          hst_diff_layout layout, piece own, GLOBAL const group_survey *groups,
                          GLOBAL const real *gains, GLOBAL real *out, bool has_gaps)
{
    UNROLL
    for (int part = 0; part < 2; part++) {
        int first = (int)sweep_index(place, 0) + (part << (place.column_bits + FFT_BITS));
        real results[FFT_POINTS];
        UNROLL
        for (int i = 0; i < FFT_POINTS; i++) {
            int index = first + ((i * FFT_THREADS) << place.column_bits);
            real gain = is_between(index, own.from, own.high) ? piece_gain(gains, own, index) : 0;
            results[i] = vfma(level, gain, (part ? v[i].re : v[i].im) * round_scale(state, 1));
        }
        UNROLL
        for (int i = 0; i < FFT_POINTS; i++) {
            int index = first + ((i * FFT_THREADS) << place.column_bits);
            if (!is_between(index, own.from, own.high))
                continue;
            if (!has_gaps || (index < groups[index / GROUP].first &&
                              index >= groups[index / GROUP].before + (int)layout.window))
                out[own.out + index] = results[i];
            else if (state.ceiling == SIZE_OF_INFINITY)
                out[own.out + index] = NAN;
        }
    }
}

FFT_KERNEL void
diff_sweep(GLOBAL const vcomplex *RESTRICT twiddles, GLOBAL const vcomplex *RESTRICT work,
           int size_bits, GLOBAL const vcomplex *RESTRICT spectrum,
           GLOBAL const round_state *RESTRICT states, GLOBAL const real *RESTRICT in,
           hst_diff_layout layout, uint32_t first_piece, GLOBAL const group_survey *RESTRICT groups,
           uint32_t group_count, GLOBAL const real *RESTRICT gains, GLOBAL real *RESTRICT out)
{
    FFT_SHARED(cells);
    vcomplex v[FFT_POINTS];
    sweep_place place = sweep_locate(size_bits);
    sweep_fetch(v, work, place);
    turn_column(v, place, 1);
    fft(v, cells, twiddles);
    twist(v, spectrum + (1 << size_bits));
    round_state state = states[place.transform];
    piece own = piece_locate(layout, 0, 0, first_piece + place.transform);
    real level = round_level(in, own, state);
    groups += (int64_t)place.transform * group_count;
    if (state.ceiling && state.has_gaps)
        store_results(v, place, state, level, layout, own, groups, gains, out, true);
    else if (state.ceiling)
        store_results(v, place, state, level, layout, own, groups, gains, out, false);
}

#endif
