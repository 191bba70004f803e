/* The filter as a direct sum. */
#include "fracdiff/gpu/piece.clh"

#define FILTERS 1

typedef struct source {
    GLOBAL const real *in;
    GLOBAL const int *map;
    GLOBAL int *refused;
    piece own;
    int low;
    int high;
} source;

INLINE real source_read(source from, int index)
{
    return piece_read(from.in, from.map, from.own, index);
}

/* diff_fused does not trust a piece with such a value, so that comes here too. */
INLINE real source_step(source from, real value)
{
    if (LOG && value <= 0)
        *from.refused = 1;
    return step_of(value);
}

#include "fracdiff/gpu/direct.clh"

/* The results before `valid` are NaN. */
INLINE void write_tile(SHARED real *values, SHARED real *staged, GLOBAL const real *weights,
                       source from, GLOBAL real *out, int tile, int valid)
{
    piece own = from.own;
    real sums[RESULTS] = {0};
    sum_tile(sums, values, staged, weights, from, tile, min(TILE, own.high - tile),
             min(tile + TILE, own.high) <= max(valid, tile) ? 0 : own.window);
    share_sums(values, sums);
    UNROLL
    for (int i = 0; i < RESULTS; i++) {
        int index = tile + THREAD + i * THREADS;
        if (is_between(index, own.from, own.high))
            piece_write(out, from.map, own, index,
                        index < valid ? NAN : values[THREAD + i * THREADS]);
    }
}

/* A block a piece, which is one tile. With `missing` 1 a series' warm-up is NaN, and with 2 all. */
KERNEL(THREADS, 1024 / THREADS)
void diff_direct(GLOBAL const real *RESTRICT weights, GLOBAL const real *RESTRICT in,
                 GLOBAL real *RESTRICT out, hst_diff_layout layout,
                 GLOBAL const int64_t *RESTRICT windows, GLOBAL const int *RESTRICT map,
                 GLOBAL int *refused, int missing)
{
    STATIC_SHARED real values[TILE + CHUNK];
    STATIC_SHARED real staged[CHUNK];
    piece own = piece_locate(layout, windows, map, BLOCK);
    source from = {in, map, refused, own, own.low, own.high};
    int valid = missing == 2 ? own.high
                : missing    ? (int)max(own.window - 1 - own.base, (int64_t)0)
                             : 0;
    write_tile(values, staged, weights + own.series * layout.table_stride, from, out, own.halo,
               own.from == own.high ? own.high : valid);
}

/* Does again the pieces that diff_fused listed after their count. `blocks` share their tiles. */
KERNEL(THREADS, 1024 / THREADS)
void diff_redo(GLOBAL const real *RESTRICT weights, GLOBAL const real *RESTRICT in,
               GLOBAL real *RESTRICT out, hst_diff_layout layout,
               GLOBAL const int64_t *RESTRICT windows, GLOBAL const int *RESTRICT map,
               GLOBAL int *refused, GLOBAL const uint32_t *RESTRICT untrusted, uint32_t blocks)
{
    STATIC_SHARED real values[TILE + CHUNK];
    STATIC_SHARED real staged[CHUNK];
    uint32_t tiles = ((uint32_t)(layout.span + (WINDOWS ? layout.halo : 0)) + TILE - 1) / TILE;
    for (uint32_t item = BLOCK; item < untrusted[0] * tiles; item += blocks) {
        piece own = piece_locate(layout, windows, map, untrusted[1 + item / tiles]);
        source from = {in, map, refused, own, own.low, own.high};
        /* A tile past the end of its series sums nothing and writes nothing. */
        write_tile(values, staged, weights + own.series * layout.table_stride, from, out,
                   own.halo + (int)(item % tiles) * TILE, 0);
        BARRIER();
    }
}
