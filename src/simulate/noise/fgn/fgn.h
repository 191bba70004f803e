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

#include "simulate/values.h"

/* The size of the embedding for the noises of these values. */
int64_t hst_fgn_size(const hst_values *values);

/* The driver of embedded noise `component`, which with `is_path` is times the parameter sigma. It
 * takes any values of the same form (plan.h). Only on a GPU may the type `written` be of 16 bits.
 */
hst_status hst_fgn_plan(hst_device *device, const hst_values *values, int component, bool is_path,
                        hst_dtype written, hst_driver **driver, hst_error *error);

/* Narrows the valid values of an exponent that is not seen to those that the tables will hold. */
void hst_fgn_narrow_exponent(const hst_values *values, double *low, double *high);

typedef struct hst_fgn {
    const hst_setup *setup;
    const hst_embedded *embedded;
    int64_t tangent; /* as hst_values' `noise_tangent` */
} hst_fgn;

/* Amplitudes 0 to size / 2 for one exponent, times `deviation`. The caller frees them. */
hst_status hst_fgn_amplitudes(const hst_fgn *noise, double hurst, double deviation, int64_t size,
                              double **amplitudes, hst_error *error);

/* What that gives for a tangent. In the exponent it is that of dt^H times them, over dt^H. */
hst_status hst_fgn_tangents(const hst_fgn *noise, double hurst, double deviation, int64_t size,
                            double **tangents, hst_error *error);

/* How amplitudes follow an exponent that varies (portable/blend.h). With no terms it does not. */
typedef struct hst_blend {
    int terms;
    int first_panel;
    int panels;
    double shift;
    double log_step;
    double sigma;
} hst_blend;

int hst_blend_terms(hst_dtype dtype, int64_t size);

/* Sets the panels that a parameter from `low` to `high` needs, or refuses it. */
hst_status hst_blend_cover(const hst_fgn *noise, int64_t size, double low, double high,
                           hst_blend *blend, hst_error *error);

/* One panel's coefficients, the constant first, each a plane of size / 2 + 1 amplitudes. */
hst_status hst_blend_fill(const hst_fgn *noise, int64_t size, int panel, int terms, double *planes,
                          hst_error *error);

/* What a transform takes with each run. */
typedef struct hst_spectrum {
    hst_buffer *amplitudes; /* planes as `lay_out` leaves them */
    hst_blend blend;
    /* The parameter for each row, and its valid ends. `data` is NULL if it does not vary. */
    hst_array exponents;
    double least;
    double most;
} hst_spectrum;

/* What the CPU's or a GPU's transform is made for. */
typedef struct hst_embedding {
    hst_dtype dtype;
    bool summed;
    bool positioned;
    int64_t size;
    int component;
    int terms;
    hst_dtype written;
    const double *amplitudes; /* for `lay_out`: 0 to size / 2 of each plane */
} hst_embedding;

/* The first member of either one's state. */
typedef struct hst_transform hst_transform;
struct hst_transform {
    hst_driver driver;
    /* Puts one plane's `size` amplitudes at its place in `table`, in the order that they are read.
     */
    void (*lay_out)(const hst_transform *transform, const hst_embedding *embedding, int64_t plane,
                    void *table);
    const struct hst_slot_order *order; /* on a GPU; else NULL */
};

/* Makes what `lay_out` would of fGn's amplitudes, on a GPU that has f64. It waits only with no
 * stream. The caller frees the buffer, also after a failure. */
hst_status hst_fgn_amplitudes_gpu(hst_device *device, const hst_embedding *embedding,
                                  const struct hst_slot_order *order, double hurst,
                                  double deviation, hst_stream *stream, hst_buffer **amplitudes,
                                  hst_error *error);

/* Whether the exponent is one number on a GPU. Its amplitudes are then blended once, not by each
 * path, and the transform is that of a fixed one. */
bool hst_fgn_blends_once(const hst_values *values);

/* Does so, into a plane that the caller frees, also after a failure. An exponent that is not valid
 * gives NaN, or else a valid one stands in. */
hst_status hst_blend_gpu(const hst_values *values, const hst_embedding *embedding,
                         const hst_spectrum *spectrum, bool shows_invalid, hst_stream *stream,
                         hst_buffer **amplitudes, hst_error *error);

static inline double hst_embedding_amplitude(const hst_embedding *embedding, int64_t plane,
                                             int64_t k)
{
    int64_t half = embedding->size / 2;
    return embedding->amplitudes[plane * (half + 1) + (k <= half ? k : 2 * half - k)];
}

/* Paths 2p and 2p + 1 come from transform p. A position may start in the middle of a pair. */
static inline int64_t hst_paths_transforms(const hst_paths *paths)
{
    int64_t skipped = paths->values->position ? 1 : (int64_t)(paths->first_path % 2);
    return (paths->rows.shape[0] + skipped + 1) / 2;
}

hst_status hst_fgn_plan_cpu(hst_device *device, const hst_embedding *embedding,
                            hst_transform **transform, hst_error *error);
hst_status hst_fgn_plan_gpu(hst_device *device, const hst_embedding *embedding,
                            hst_transform **transform, hst_error *error);

#endif
