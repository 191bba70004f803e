/* A tile of the inverse's recursion, z[t] = y[t] - sum over k > 0 of v[k] z[t - k]. */
#ifndef HST_FRACDIFF_CPU_SOLVE_H
#define HST_FRACDIFF_CPU_SOLVE_H

#include "numeric/cpu/variant.h"

enum { HST_MAX_TILE = 64 };

/* Gives the tile's length. `weights` has v[k] for 0 < k <= lags, and zeros for HST_MAX_TILE on each
 * side. `past` has the `lags` values of z before the tile, newest first, and gets the tile's in
 * front of them. */
typedef int64_t hst_solve_function(const void *weights, int64_t lags, const void *differences,
                                   void *past);
HST_DECLARE_VARIANTS(hst_solve_function, hst_solve_tile);

#endif
