/* The values before the tile are weighed first, with each vector of weights loaded once for all the
 * tile's vectors. Then each new value is taken off the sums after it. */
#include "fracdiff/cpu/solve.h"

#include "base/size.h"
#include "numeric/cpu/lanes.h"

enum { VECTORS = LANES < 8 ? 8 : HST_MAX_TILE / LANES, TILE = VECTORS * LANES };

/* Vector i takes the value that lies k before its first lane, for k from `oldest` down to just over
 * `newest`. */
INLINE void weigh(lanes *sums, int64_t vectors, const real *weights, int64_t oldest, int64_t newest,
                  const real *past)
{
    for (int64_t k = oldest; k > newest; k--) {
        lanes weight = load_lanes(weights + k);
        UNROLL
        for (int64_t i = 0; i < vectors; i++)
            sums[i] = vfma(weight, vsplat(past[k - 1 - i * LANES]), sums[i]);
    }
}

int64_t THIS_VARIANT(hst_solve_tile)(const void *given, int64_t lags, const void *differences,
                                     void *values)
{
    const real *weights = given;
    real *past = values;
    lanes sums[VECTORS] = {0};
    weigh(sums, VECTORS, weights, lags, TILE, past);
    UNROLL
    for (int64_t vectors = VECTORS; vectors > 0; vectors--)
        weigh(sums, vectors, weights, hst_min(lags, vectors * LANES), (vectors - 1) * LANES, past);
    UNROLL
    for (int64_t i = 0; i < VECTORS; i++)
        sums[i] = load_lanes((const real *)differences + i * LANES) - sums[i];
    UNROLL
    for (int64_t first = 0; first < VECTORS; first++) {
        UNROLL
        for (int64_t lane = 0; lane < LANES; lane++) {
            lanes value = vsplat(sums[first][lane]);
            past[-1 - first * LANES - lane] = value[0];
            UNROLL
            for (int64_t i = first; i < VECTORS; i++)
                sums[i] = vfma(-load_lanes(weights + (i - first) * LANES - lane), value, sums[i]);
        }
    }
    return TILE;
}
