/* The direct sum, a tile of results at a time. Every result adds its terms from the oldest, and so
 * the smallest, to the newest, with the same instructions wherever it lies in a tile. */
#include "fracdiff/cpu/piece.h"

#include "base/size.h"
#include "numeric/cpu/lanes.h"

enum { VECTORS = 8, TILE = VECTORS * LANES };

/* Adds the terms of weights end - 1 down to `first`. `oldest` is what the first result multiplies
 * by the first of those. */
INLINE void add_terms(lanes sums[VECTORS], const real *weights, int64_t first, int64_t end,
                      const real *oldest)
{
    for (int64_t k = end - 1; k >= first; k--, oldest++) {
        lanes weight = spread(weights[k]);
        UNROLL
        for (int64_t i = 0; i < VECTORS; i++)
            sums[i] = multiply_add(weight, load_lanes(oldest + i * LANES), sums[i]);
    }
}

/* The same for fewer than TILE weights whose values may lie outside the series, as zeros. */
INLINE void add_edge_terms(lanes sums[VECTORS], const real *weights, int64_t first, int64_t end,
                           const hst_diff_piece *piece, int64_t tile)
{
    if (first >= end)
        return;
    real padded[2 * TILE] = {0};
    int64_t oldest = tile - (end - 1);
    int64_t low = hst_max(oldest, 0);
    int64_t high = hst_min(tile - first + TILE, piece->length);
    if (low < high)
        memcpy(padded + (low - oldest), (const real *)piece->in + low,
               (size_t)(high - low) * sizeof(real));
    add_terms(sums, weights, first, end, padded);
}

void THIS_VARIANT(hst_diff_directly)(const hst_diff_tables *tables, const hst_diff_piece *piece,
                                     void *work)
{
    (void)work;
    const real *weights = tables->weights;
    for (int64_t tile = piece->from; tile < piece->to; tile += TILE) {
        int64_t count = hst_min(TILE, piece->to - tile);
        /* Weights from `before` reach past the series' start, and those under `after` its end. */
        int64_t end = hst_min(tables->window, tile + count);
        int64_t before = hst_min(end, tile + 1);
        int64_t after = hst_min(before, hst_max(0, tile + TILE - piece->length));
        lanes sums[VECTORS] = {0};
        add_edge_terms(sums, weights, before, end, piece, tile);
        add_terms(sums, weights, after, before, (const real *)piece->in + (tile - (before - 1)));
        add_edge_terms(sums, weights, 0, after, piece, tile);

        real last[TILE];
        real *out = (real *)piece->out + (tile - piece->from);
        UNROLL
        for (int64_t i = 0; i < VECTORS; i++)
            store_lanes((count == TILE ? out : last) + i * LANES, sums[i]);
        if (count < TILE)
            memcpy(out, last, (size_t)count * sizeof(real));
    }
}
