/* Overlap-save in one kernel: a block loads a piece, transforms it, multiplies, transforms back and
 * stores. It also says whether it doubts the piece, for diff_direct to do again. */
#include "fracdiff/gpu/piece.clh"
#include "numeric/gpu/fft.clh"

#define PROBE 4

/* Probes of a few neighbouring values are spaced so that each window holds a whole one. This is the
 * least, over the thread's probes, of their largest size: a floor under every window's. */
INLINE uint32_t quietest_probe(GLOBAL const real *RESTRICT in, piece own, int window)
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

/* Gives the largest size that the thread saw. */
INLINE uint32_t load_piece(point *v, GLOBAL const real *RESTRICT in, piece own, int hop, real level)
{
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++) {
        int index = THREAD + i * FFT_THREADS;
        v[i].re = is_between(index, own.low, own.high) ? in[index] : level;
        v[i].im = is_between(index + hop, own.low, own.high) ? in[index + hop] : level;
    }
    uint32_t top = 0;
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++) {
        top = max(top, max(size_of(v[i].re), size_of(v[i].im)));
        v[i] = point_of(v[i].re - level, v[i].im - level);
    }
    return top;
}

INLINE void store_piece(const point *v, GLOBAL real *RESTRICT out,
                        GLOBAL const real *RESTRICT gains, hst_diff_layout layout, piece own,
                        real level, bool partial)
{
    int hop = (int)layout.span / 2;
    real gain = gains[layout.window - 1];
    UNROLL
    for (int i = 0; i < FFT_POINTS; i++) {
        int index = THREAD + i * FFT_THREADS;
        if (is_between(index, own.from, own.high))
            out[index] = multiply_add(level, partial ? piece_gain(gains, layout, own, index) : gain,
                                      v[i].im);
        if (index >= (int)layout.halo && index + hop < own.high)
            out[index + hop] = multiply_add(
                level, partial ? piece_gain(gains, layout, own, index + hop) : gain, v[i].re);
    }
}

FFT_KERNEL void diff_fused(GLOBAL const point *RESTRICT turns,
                           GLOBAL const point *RESTRICT spectrum, GLOBAL const real *RESTRICT gains,
                           GLOBAL const real *RESTRICT in, GLOBAL real *RESTRICT out,
                           hst_diff_layout layout, GLOBAL int *RESTRICT doubts)
{
    FFT_SHARED(cells);
    STATIC_SHARED uint32_t top;
    STATIC_SHARED uint32_t not_quietest;
    STATIC_SHARED real level;
    STATIC_SHARED piece kept;
    point v[FFT_POINTS];
    piece own = piece_locate(layout, BLOCK);
    real first = in[own.in + own.from];
    uint32_t own_top = load_piece(v, in + own.in, own, (int)layout.span / 2, first);
    uint32_t quietest = quietest_probe(in + own.in, own, (int)layout.window);
    /* What the end needs waits in shared memory, since the transforms want every register. */
    if (THREAD == 0) {
        top = 0;
        not_quietest = 0;
        level = first;
        kept = own;
    }
    BARRIER();
    raise_shared(&top, own_top);
    raise_shared(&not_quietest, ~quietest);

    /* Rolled, or the compiler would hold the first transform's turns for the second. */
    DO_NOT_UNROLL
    for (int inverse = 0; inverse < 2; inverse++) {
        fft(v, cells, turns);
        if (!inverse) {
            UNROLL
            for (int i = 0; i < FFT_POINTS; i++) {
                point term = spectrum_term(spectrum, THREAD + i * FFT_THREADS, FFT_SIZE,
                                           i >= FFT_POINTS / 2);
                v[i] = point_swap(point_multiply(v[i], term));
            }
        }
        BARRIER();
    }

    own = kept;
    if (own.base + own.from < layout.window - 1)
        store_piece(v, out + own.out, gains, layout, own, level, true);
    else
        store_piece(v, out + own.out, gains, layout, own, level, false);
    if (THREAD == 0)
        doubts[BLOCK] = top >= SIZE_OF_HUGE || ~not_quietest < trusted_size(top);
}
