/* The direct sum, a tile of results at a time. Every result adds its terms from the oldest, and so
 * the smallest, to the newest, with the same instructions wherever it lies in a tile. */
#include "fracdiff/cpu/piece.h"

#include "base/size.h"
#include "numeric/cpu/lanes.h"

enum { VECTORS = 8, TILE = VECTORS * LANES };

/* Adds the terms of weights end - 1 down to `first`. `oldest` is what the first result multiplies
 * by the first of those. */
INLINE void add_terms(lanes *sums, int64_t vectors, const real *weights, int64_t first, int64_t end,
                      const real *oldest)
{
    for (int64_t k = end - 1; k >= first; k--, oldest++) {
        lanes weight = vsplat(weights[k]);
        UNROLL
        for (int64_t i = 0; i < vectors; i++)
            sums[i] = vfma(weight, load_lanes(oldest + i * LANES), sums[i]);
    }
}

/* The same for less than a tile of weights whose values may lie outside the series, as zeros. */
INLINE void add_edge_terms(lanes *sums, int64_t vectors, const real *weights, int64_t first,
                           int64_t end, const hst_diff_piece *piece, int64_t tile)
{
    if (first >= end)
        return;
    real padded[2 * TILE];
    UNROLL
    for (int64_t i = 0; i < 2 * vectors; i++)
        store_lanes(padded + i * LANES, vsplat(0));
    int64_t oldest = tile - (end - 1);
    int64_t low = hst_max(oldest, 0);
    int64_t high = hst_min(tile - first + vectors * LANES, piece->length);
    if (low < high)
        memcpy(padded + (low - oldest), (const real *)piece->in + low,
               (size_t)(high - low) * sizeof(real));
    add_terms(sums, vectors, weights, first, end, padded);
}

INLINE void sum_tile(const hst_diff_tables *tables, const hst_diff_piece *piece, int64_t tile,
                     int64_t vectors)
{
    const real *weights = tables->weights;
    int64_t width = vectors * LANES;
    int64_t count = hst_min(width, piece->to - tile);
    /* Weights from `before` reach past the series' start, and those under `after` its end. */
    int64_t end = hst_min(tables->window, tile + count);
    int64_t before = hst_min(end, tile + 1);
    int64_t after = hst_min(before, hst_max(0, tile + width - piece->length));
    lanes sums[VECTORS];
    UNROLL
    for (int64_t i = 0; i < vectors; i++)
        sums[i] = vsplat(0);
    add_edge_terms(sums, vectors, weights, before, end, piece, tile);
    add_terms(sums, vectors, weights, after, before,
              (const real *)piece->in + (tile - (before - 1)));
    add_edge_terms(sums, vectors, weights, 0, after, piece, tile);

    real last[TILE];
    real *out = (real *)piece->out + (tile - piece->from);
    UNROLL
    for (int64_t i = 0; i < vectors; i++)
        store_lanes((count == width ? out : last) + i * LANES, sums[i]);
    if (count < width)
        memcpy(out, last, (size_t)count * sizeof(real));
}

void THIS_VARIANT(hst_diff_directly)(const hst_diff_tables *tables, const hst_diff_piece *piece,
                                     void *work)
{
    (void)work;
    int64_t tile = piece->from;
    for (; piece->to - tile > TILE / 2; tile += TILE)
        sum_tile(tables, piece, tile, VECTORS);
    /* A narrower last tile is most of the work of a short series. */
    if (piece->to - tile > TILE / 4)
        sum_tile(tables, piece, tile, VECTORS / 2);
    else if (piece->to > tile)
        sum_tile(tables, piece, tile, VECTORS / 4);
}
