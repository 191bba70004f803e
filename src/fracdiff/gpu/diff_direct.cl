/* The direct sum. A block stages a tile's values and CHUNK weights in shared memory, and each
 * thread slides RESULTS neighbouring sums along them, from the oldest term to the newest. RESULTS
 * is odd, so threads use different banks. */
#include "fracdiff/gpu/piece.clh"

#define TILE (THREADS * RESULTS)
#define CHUNK (32 * RESULTS)

/* Adds `count` terms, at most RESULTS, to each sum. `held` begins with the RESULTS - 1 values
 * before `next`, and is left so for the following call. */
INLINE void add_terms(real *sums, real *held, SHARED const real *next, SHARED const real *weights,
                      int count)
{
    UNROLL
    for (int term = 0; term < RESULTS; term++) {
        if (term < count) {
            real weight = weights[term];
            held[RESULTS - 1 + term] = next[term];
            UNROLL
            for (int i = 0; i < RESULTS; i++)
                sums[i] = vfma(weight, held[term + i], sums[i]);
        }
    }
    UNROLL
    for (int i = 0; i < RESULTS - 1; i++)
        held[i] = held[RESULTS + i];
}

/* Stages TILE + count - 1 values from index `oldest`, with zeros outside the piece. */
INLINE void stage_values(SHARED real *values, GLOBAL const real *in, piece own, int oldest,
                         int count)
{
    real loaded[RESULTS];
    UNROLL
    for (int i = 0; i < RESULTS; i++) {
        int index = oldest + count - 1 + THREAD + i * THREADS;
        loaded[i] = is_between(index, own.low, own.high) ? in[index] : 0;
    }
    for (int i = THREAD; i < count - 1; i += THREADS)
        values[i] = is_between(oldest + i, own.low, own.high) ? in[oldest + i] : 0;
    UNROLL
    for (int i = 0; i < RESULTS; i++)
        values[count - 1 + THREAD + i * THREADS] = loaded[i];
}

INLINE void sum_tile(real *sums, SHARED real *values, SHARED real *staged,
                     GLOBAL const real *weights, GLOBAL const real *in, piece own, int tile,
                     int window)
{
    for (int end = min(window, tile + TILE - own.low); end > 0; end -= CHUNK) {
        int count = min(end, CHUNK);
        stage_values(values, in, own, tile - (end - 1), count);
        for (int i = THREAD; i < count; i += THREADS)
            staged[i] = weights[end - 1 - i];
        BARRIER();
        SHARED const real *mine = values + THREAD * RESULTS;
        real held[2 * RESULTS - 1] = {0};
        UNROLL
        for (int i = 0; i < RESULTS - 1; i++)
            held[i] = mine[i];
        int done = 0;
        for (; done + RESULTS <= count; done += RESULTS)
            add_terms(sums, held, mine + RESULTS - 1 + done, staged + done, RESULTS);
        add_terms(sums, held, mine + RESULTS - 1 + done, staged + done, count - done);
        BARRIER();
    }
}

INLINE void write_tile(SHARED real *values, SHARED real *staged, GLOBAL const real *weights,
                       GLOBAL const real *in, GLOBAL real *out, piece own, int tile, int window,
                       bool missing)
{
    real sums[RESULTS] = {0};
    sum_tile(sums, values, staged, weights, in + own.in, own, tile, missing ? 0 : window);
    /* Through shared memory, so that the writes coalesce. */
    UNROLL
    for (int i = 0; i < RESULTS; i++)
        values[THREAD * RESULTS + i] = missing ? NAN : sums[i];
    BARRIER();
    UNROLL
    for (int i = 0; i < RESULTS; i++)
        if (is_between(tile + THREAD + i * THREADS, own.from, own.high))
            out[own.out + tile + THREAD + i * THREADS] = values[THREAD + i * THREADS];
}

/* A block a piece, which is one tile. With `missing` it writes NaN. */
KERNEL(THREADS, 1024 / THREADS)
void diff_direct(GLOBAL const real *RESTRICT weights, GLOBAL const real *RESTRICT in,
                 GLOBAL real *RESTRICT out, hst_diff_layout layout, int missing)
{
    STATIC_SHARED real values[TILE + CHUNK];
    STATIC_SHARED real staged[CHUNK];
    write_tile(values, staged, weights, in, out, piece_locate(layout, BLOCK), (int)layout.halo,
               (int)layout.window, missing);
}

/* Does again the pieces that diff_fused listed after their count. `blocks` share their tiles. */
KERNEL(THREADS, 1024 / THREADS)
void diff_redo(GLOBAL const real *RESTRICT weights, GLOBAL const real *RESTRICT in,
               GLOBAL real *RESTRICT out, hst_diff_layout layout,
               GLOBAL const uint32_t *RESTRICT untrusted, uint32_t blocks)
{
    STATIC_SHARED real values[TILE + CHUNK];
    STATIC_SHARED real staged[CHUNK];
    uint32_t tiles = ((uint32_t)layout.span + TILE - 1) / TILE;
    for (uint32_t item = BLOCK; item < untrusted[0] * tiles; item += blocks) {
        piece own = piece_locate(layout, untrusted[1 + item / tiles]);
        int tile = (int)layout.halo + (int)(item % tiles) * TILE;
        /* A tile past the end of its series sums nothing and writes nothing. */
        write_tile(values, staged, weights, in, out, own, tile, (int)layout.window,
                   tile >= own.high);
        BARRIER();
    }
}
