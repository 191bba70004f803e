/* The eigenvalues of the circulant that embeds unit fGn's covariance, or another. */
#ifndef HST_SIMULATE_NOISE_FGN_SPECTRUM_H
#define HST_SIMULATE_NOISE_FGN_SPECTRUM_H

#include "numeric/cpu/ranges.h"
#include "numeric/cpu/variant.h"
#include "simulate/noise/fgn/portable/series.h"

/* The size M of the embedding. It is part of the format of seeded paths. */
int64_t hst_fgn_embedding_size(int64_t steps);

/* Eigenvalues 0 to size / 2, none negative, which the caller frees. The rest mirror them. */
hst_status hst_fgn_eigenvalues(double hurst, int64_t size, double **eigenvalues, hst_error *error);

/* Their square roots times `scale`, and with `summed` over 2 sin(pi k / size) from k = 1. */
hst_status hst_fgn_roots(double hurst, int64_t size, double scale, bool summed, double **roots,
                         hst_error *error);

void hst_fgn_series_of(double hurst, int64_t size, hst_fgn_series *series);

/* Turns an autocovariance's lags 0 to size / 2 into eigenvalues 0 to size / 2, and refuses any that
 * is negative by more than rounding. `values` has room for size + 2. */
hst_status hst_circulant_eigenvalues(double *values, int64_t size, hst_error *error);

/* What the CPU's vector code needs. It fills whole items of so many frequencies. */
enum { HST_FGN_ITEM = 8 };

typedef struct hst_fgn_evaluation {
    hst_fgn_series series;
    bool summed;
    bool as_roots;
    double scale;
    double *out;
} hst_fgn_evaluation;

typedef void hst_fgn_expand_function(double hurst, int64_t size, hst_fgn_series *series);
hst_fgn_expand_function HST_F64_VARIANTS(hst_fgn_expand);
hst_range_function HST_F64_VARIANTS(hst_fgn_evaluate);

#endif
