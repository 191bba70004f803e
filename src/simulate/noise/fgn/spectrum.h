/* The eigenvalues of the circulant that embeds unit fGn's covariance, or another. */
#ifndef HST_SIMULATE_NOISE_FGN_SPECTRUM_H
#define HST_SIMULATE_NOISE_FGN_SPECTRUM_H

#include <hurstle/status.h>

/* The size M of the embedding. It is part of the format of seeded paths. */
int64_t hst_fgn_embedding_size(int64_t steps);

/* Eigenvalues 0 to size / 2, none negative, which the caller frees. The rest mirror them. */
hst_status hst_fgn_eigenvalues(double hurst, int64_t size, double **eigenvalues, hst_error *error);

/* Turns an autocovariance's lags 0 to size / 2 into eigenvalues 0 to size / 2, and refuses any that
 * is negative by more than rounding. `values` has room for size + 2. */
hst_status hst_circulant_eigenvalues(double *values, int64_t size, hst_error *error);

#endif
