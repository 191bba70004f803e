/* Overlap-save in one kernel: a block loads a piece, transforms it, multiplies, transforms back and
 * stores. If it cannot trust the piece, it lists it for diff_redo. */
#include "fracdiff/gpu/convolve.clh"
#include "fracdiff/gpu/piece.clh"

#define PROBE 4

/* Probes of a few neighbouring values are spaced so that each window holds a complete one. This is
 * the least, over the thread's probes, of their largest size: a floor under every window's. */
INLINE uint32_t quietest_probe(GLOBAL const real *in, piece own, int window)
{
    int width = min(PROBE, window);
    int spacing = window - width + 1;
    int first = max(own.low, own.from - window + 1) + min(window, DIRECT_HEAD) - width;
    uint32_t quietest = SIZE_OF_INFINITY;
    for (int at = first + THREAD * spacing; at + width <= own.high; at += BLOCK_THREADS * spacing) {
        uint32_t loudest = 0;
        UNROLL
        for (int i = 0; i < PROBE; i++)
            loudest = max(loudest, size_of(in[at + min(i, width - 1)]));
        quietest = min(quietest, loudest);
    }
    return quietest;
}

/* Most pieces lie well inside their series, and need no checks of their own. */
INLINE bool is_inner(hst_diff_layout layout, piece own)
{
    return own.base >= 0 && own.from == layout.halo && own.high == layout.halo + layout.span;
}

INLINE void load_piece(vcomplex *v, GLOBAL const real *in, piece own, real level, bool inner)
{
    in += own.in + THREAD;
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++) {
        int low = i * FFT_THREADS;
        int high = low + FFT_SIZE;
        v[i].re = inner || is_between(THREAD + low, own.low, own.high) ? in[low] : level;
        v[i].im = inner || is_between(THREAD + high, own.low, own.high) ? in[high] : level;
    }
}

/* Gives the largest size that the thread saw. */
INLINE uint32_t take_level_off(vcomplex *v, real level)
{
    uint32_t top = 0;
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++) {
        top = max(top, max(size_of(v[i].re), size_of(v[i].im)));
        v[i] = vcomplex_of(v[i].re - level, v[i].im - level);
    }
    return top;
}

INLINE void store_piece(const vcomplex *v, GLOBAL real *out, GLOBAL const real *gains,
                        hst_diff_layout layout, piece own, real level, bool inner)
{
    out += own.out + THREAD;
    real gain = gains[layout.window - 1];
    UNROLL
    for (int i = 0; i < 2 * FFT_POINTS; i++) {
        int index = THREAD + i * FFT_THREADS;
        bool is_upper = i >= FFT_POINTS;
        real deviation = is_upper ? v[i % FFT_POINTS].re : v[i % FFT_POINTS].im;
        if (inner ? is_upper || index >= (int)layout.halo : is_between(index, own.from, own.high))
            out[i * FFT_THREADS] =
                vfma(level, inner ? gain : piece_gain(gains, layout, own, index), deviation);
    }
}

FFT_KERNEL void diff_fused(GLOBAL const vcomplex *RESTRICT twiddles,
                           GLOBAL const vcomplex *RESTRICT spectrum,
                           GLOBAL const real *RESTRICT gains, GLOBAL const real *RESTRICT in,
                           GLOBAL real *RESTRICT out, hst_diff_layout layout,
                           GLOBAL uint32_t *RESTRICT untrusted)
{
    FFT_SHARED(cells);
    STATIC_SHARED uint32_t top;
    STATIC_SHARED uint32_t not_quietest;
    STATIC_SHARED real level;
    STATIC_SHARED piece kept;
    vcomplex v[FFT_POINTS];
    piece own = piece_locate(layout, BLOCK);
    real first = in[own.in + own.from];
    if (is_inner(layout, own))
        load_piece(v, in, own, first, true);
    else
        load_piece(v, in, own, first, false);
    uint32_t quietest = quietest_probe(in + own.in, own, (int)layout.window);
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
    if (is_inner(layout, own))
        store_piece(v, out, gains, layout, own, level, true);
    else
        store_piece(v, out, gains, layout, own, level, false);
    if (THREAD == 0 && (top >= SIZE_OF_HUGE || ~not_quietest < trusted_size(top)))
        untrusted[1 + atomic_add(untrusted, 1U)] = BLOCK;
}
