/* Overlap-save in one kernel: a block loads a piece, transforms it, multiplies, transforms back and
 * stores. If it cannot trust the piece, it lists it for diff_redo. */
#include "fracdiff/gpu/convolve.clh"
#include "fracdiff/gpu/piece.clh"

#include "fracdiff/portable/log.h"

#define PROBE 4

/* For a value near 1, to rounding. */
INLINE real reciprocal(real value)
{
    real rough = 1 / value;
#if defined(ON_NVIDIA) && REAL_BITS == 32
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(rough) : "f"(value));
#elif defined(ON_NVIDIA)
    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(rough) : "d"(value));
    real error = vfma(-value, rough, 1);
    rough = vfma(rough, vfma(error, error, error), rough);
#endif
    return rough;
}

/* step_of with no branch, so that a thread's logs overlap. It is NaN unless the value is positive
 * and normal, which leaves the piece to diff_redo. */
INLINE real quick_step(real value)
{
    if (!LOG)
        return value;
#if REAL_BITS == 32
    uint32_t top = float_bits(value);
    uint32_t octaves = (top - 0x3F3504F3U) & ~(SIZE_OCTAVE - 1);
    real f = bits_float(top - octaves) - 1;
#else
    uint32_t top = (uint32_t)(double_bits(value) >> 32);
    uint32_t octaves = (top - 0x3FE6A09EU) & ~(SIZE_OCTAVE - 1);
    real f = halves_double((int)(top - octaves), (int)double_bits(value)) - 1;
#endif
    bool is_normal = top - SIZE_OCTAVE < SIZE_OF_INFINITY - SIZE_OCTAVE;
    float e = is_normal ? (float)(int)octaves / SIZE_OCTAVE : NAN;
    return log_of_parts(e, f, f * reciprocal(2 + f));
}

/* Probes of a few neighbouring values are spaced so that each window holds a complete one. This is
 * the least, over the thread's probes, of their largest size: a floor under every window's. */
INLINE uint32_t quietest_probe(GLOBAL const real *in, GLOBAL const int *map, piece own)
{
    int window = own.window;
    int width = min(PROBE, window);
    int spacing = window - width + 1;
    int first = max(own.low, own.from - window + 1) + min(window, DIRECT_HEAD) - width;
    uint32_t quietest = SIZE_OF_INFINITY;
    for (int at = first + THREAD * spacing; at + width <= own.high; at += BLOCK_THREADS * spacing) {
        uint32_t loudest = 0;
        UNROLL
        for (int i = 0; i < PROBE; i++)
            loudest =
                max(loudest, size_of(quick_step(piece_read(in, map, own, at + min(i, width - 1)))));
        quietest = min(quietest, loudest);
    }
    return quietest;
}

/* Most pieces lie well inside their series, and need no checks of their own. */
INLINE bool is_inner(piece own)
{
    return own.base >= 0 && own.from == own.halo && own.high == 2 * FFT_SIZE;
}

INLINE void load_piece(vcomplex *v, GLOBAL const real *in, GLOBAL const int *map, piece own,
                       real filler, bool inner)
{
    UNROLL
    for (int i = 0; i < 2 * FFT_POINTS; i++) {
        int index = THREAD + i * FFT_THREADS;
        bool is_inside = inner || is_between(index, own.low, own.high);
        /* Without a branch, the loads of the places overlap. */
        real value = GAPS        ? piece_read(in, map, own, is_inside ? index : own.from)
                     : is_inside ? piece_read(in, map, own, index)
                                 : filler;
        if (i < FFT_POINTS)
            v[i].re = value;
        else
            v[i - FFT_POINTS].im = value;
    }
}

/* Gives the largest size that the thread saw. */
INLINE uint32_t take_level_off(vcomplex *v, real level)
{
    uint32_t top = 0;
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++) {
        v[i] = vcomplex_of(quick_step(v[i].re), quick_step(v[i].im));
        top = max(top, max(size_of(v[i].re), size_of(v[i].im)));
        v[i] = vcomplex_of(v[i].re - level, v[i].im - level);
    }
    return top;
}

INLINE void store_piece(const vcomplex *v, GLOBAL real *out, GLOBAL const int *map,
                        GLOBAL const real *gains, piece own, real level, bool is_full)
{
    real gain = gains[own.window - 1];
    out += own.out;
    UNROLL
    for (int i = 0; i < 2 * FFT_POINTS; i++) {
        int index = THREAD + i * FFT_THREADS;
        bool is_upper = i >= FFT_POINTS;
        real deviation = is_upper ? v[i % FFT_POINTS].re : v[i % FFT_POINTS].im;
        bool is_inside = is_between(index, own.from, own.high);
        /* Without a branch, the loads overlap. */
        int source = is_inside ? index : own.from;
        int place = SKIPS ? piece_place(map, own, source) : index;
        real result = vfma(level, is_full ? gain : piece_gain(gains, own, source), deviation);
        if (is_inside && piece_has_place(own, place))
            out[place] = result;
    }
}

FFT_KERNEL void diff_fused(GLOBAL const vcomplex *RESTRICT twiddles,
                           GLOBAL const vcomplex *RESTRICT spectrum,
                           GLOBAL const real *RESTRICT gains, GLOBAL const real *RESTRICT in,
                           GLOBAL real *RESTRICT out, hst_diff_layout layout,
                           GLOBAL const int64_t *RESTRICT windows, GLOBAL const int *RESTRICT map,
                           GLOBAL uint32_t *RESTRICT untrusted)
{
    FFT_SHARED(cells);
    STATIC_SHARED uint32_t top;
    STATIC_SHARED uint32_t not_quietest;
    STATIC_SHARED real level;
    STATIC_SHARED piece kept;
    vcomplex v[FFT_POINTS];
    piece own = piece_locate(layout, windows, map, BLOCK);
    if (layout.table_stride) {
        spectrum += own.series * (int64_t)SPECTRUM_ENTRIES(FFT_SIZE);
        for (int at = 4 * THREAD; at < SPECTRUM_ENTRIES(FFT_SIZE); at += 4 * FFT_THREADS)
            PREFETCH(spectrum + at);
    }
    if ((GAPS || WINDOWS) && own.from == own.high)
        return;
    /* The values lie near where they would with no gaps, so they can come while the map does. */
    for (int at = own.low + 8 * THREAD; SKIPS && at < own.high; at += 8 * FFT_THREADS)
        PREFETCH(in + own.in + at);
    real first = piece_read(in, map, own, own.from);
    if (is_inner(own) && !GAPS)
        load_piece(v, in, map, own, first, true);
    else
        load_piece(v, in, map, own, first, false);
    uint32_t quietest = quietest_probe(in, map, own);
    first = quick_step(first);
    /* What the end needs waits in shared memory, since the transforms want every register. */
    if (THREAD == 0) {
        top = 0;
        not_quietest = 0;
        level = first;
        kept = own;
    }
    BARRIER();
    raise_shared(&top, take_level_off(v, first));
    raise_shared(&not_quietest, ~quietest);

    int zero = (int)layout.span & 1; /* the span is even */
    twist(v, spectrum + FFT_SIZE);
    convolve(v, cells, twiddles, spectrum, zero);
    twist(v, spectrum + FFT_SIZE + zero);

    own = kept;
    gains += own.series * layout.table_stride;
    if (own.base + own.from >= own.window - 1)
        store_piece(v, out, map, gains, own, level, true);
    else
        store_piece(v, out, map, gains, own, level, false);
    if (THREAD == 0 && (top >= SIZE_OF_HUGE || ~not_quietest < trusted_size(top)))
        untrusted[1 + atomic_add(untrusted, 1U)] = BLOCK;
}
