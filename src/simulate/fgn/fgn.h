/* Fractional Gaussian noise and its running sum, by circulant embedding.
 *
 * With w = exp(-2 pi i / M), complex standard normals Z[k] and a[k] = sqrt(eigenvalue k / M), the
 * real and imaginary parts of X[j] = sum over k of a[k] Z[k] w^jk are two independent noises.
 *
 * The running sum is taken before the transform, where it is a geometric series:
 *   X[0] + ... + X[j - 1] = F[j] - F[0] + j a[0] Z[0],   F[j] = sum of a[k] Z[k] w^jk / (w^k - 1).
 * So no rounding builds up along a path, and no pass is added. 1 / (w^k - 1) has the size
 * 1 / (2 sin(pi k / M)), which goes into the amplitude, and the angle of 1/4 + k / 2M turns, which
 * is added to Box-Muller's as an integer. Term 0 keeps its amplitude, and cancels in F[j] - F[0].
 */
#ifndef HST_SIMULATE_FGN_FGN_H
#define HST_SIMULATE_FGN_FGN_H

#include "simulate/driver.h"

typedef struct hst_fgn {
    hst_grid grid;
    double hurst;
    double sigma;
    bool summed; /* rows are the running sum from 0, and have one more value */
} hst_fgn;

hst_status hst_fgn_plan(hst_device *device, const hst_fgn *noise, hst_driver **driver,
                        hst_error *error);

/* What is shared with the two drivers. */
typedef struct hst_embedding {
    hst_dtype dtype;
    bool summed;
    int64_t size;
    const double *amplitudes; /* 0 to size / 2 */
} hst_embedding;

static inline double hst_embedding_amplitude(const hst_embedding *embedding, int64_t k)
{
    return embedding->amplitudes[k <= embedding->size / 2 ? k : embedding->size - k];
}

/* Paths 2p and 2p + 1 come from transform p. */
static inline int64_t hst_paths_transforms(const hst_paths *paths)
{
    return (paths->rows.shape[0] + (int64_t)(paths->first_path % 2) + 1) / 2;
}

hst_status hst_fgn_plan_cpu(hst_device *device, const hst_embedding *embedding, hst_driver **driver,
                            hst_error *error);
hst_status hst_fgn_plan_gpu(hst_device *device, const hst_embedding *embedding, hst_driver **driver,
                            hst_error *error);

#endif
