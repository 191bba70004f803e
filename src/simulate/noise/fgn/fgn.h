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
 *
 * Any other stationary noise differs only in its eigenvalues. */
#ifndef HST_SIMULATE_NOISE_FGN_FGN_H
#define HST_SIMULATE_NOISE_FGN_FGN_H

#include "simulate/model.h"
#include "simulate/parameters/draw.h"

typedef struct hst_fgn {
    const hst_setup *setup;
    const hst_embedded *embedded;
    int64_t values; /* in a row; a running sum has one more */
    int component;
    double sigma;
    double hurst;
    const hst_drawn *drawn; /* the exponent's, if it varies; it outlives the driver */
    int64_t paths_per_draw;
} hst_fgn;

hst_status hst_fgn_plan(hst_device *device, const hst_fgn *noise, hst_driver **driver,
                        hst_error *error);

/* Amplitudes 0 to size / 2 for one exponent, times `deviation`. The caller frees them. */
hst_status hst_fgn_amplitudes(const hst_fgn *noise, double hurst, double deviation, int64_t size,
                              double **amplitudes, hst_error *error);

/* How amplitudes follow an exponent that varies (portable/blend.h). With no terms it does not. */
typedef struct hst_blend {
    int terms;
    int first_panel;
    int panels;
    double shift;
    double log_step;
    const hst_drawn *drawn;
    int64_t paths_per_draw;
} hst_blend;

/* Each panel's coefficients, the constant first, each a plane of size / 2 + 1 amplitudes. */
hst_status hst_blend_create(const hst_fgn *noise, int64_t size, hst_blend *blend, double **planes,
                            hst_error *error);

/* The exponent's parameter for each of the paths. The caller frees it, also after a failure. */
hst_status hst_blend_draw(const hst_blend *blend, const hst_paths *paths, hst_stream *stream,
                          hst_buffer **exponents, hst_error *error);

/* What is shared with the two drivers. */
typedef struct hst_embedding {
    hst_dtype dtype;
    bool summed;
    int64_t size;
    int component;
    hst_blend blend;
    int64_t planes;
    const double *amplitudes; /* 0 to size / 2 of each plane */
} hst_embedding;

static inline double hst_embedding_amplitude(const hst_embedding *embedding, int64_t plane,
                                             int64_t k)
{
    int64_t half = embedding->size / 2;
    return embedding->amplitudes[plane * (half + 1) + (k <= half ? k : 2 * half - k)];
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
