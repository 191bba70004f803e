/* The inner loops of whittle_noise.c, in vectors. */
#ifndef HST_ESTIMATE_MEMORY_NOISE_SUMS_H
#define HST_ESTIMATE_MEMORY_NOISE_SUMS_H

#include "estimate/memory/octaves.h"
#include "numeric/cpu/variant.h"

/* The nodes of the octaves, at the frequencies 2 pi x. Nodes of no weight fill the last vector. */
typedef struct hst_noise_nodes {
    int count;
    double log_x[HST_MAX_NODES];
    double log_rest[HST_MAX_NODES];     /* of 1 - x */
    double from_middle[HST_MAX_NODES];  /* (x - 1/2)^2 */
    double sine_squares[HST_MAX_NODES]; /* of pi x */
    double signal[HST_MAX_NODES];
    double noise[HST_MAX_NODES];
    /* The weights of: */
    double ones[HST_MAX_NODES];
    double constant_squares[HST_MAX_NODES]; /* the transform of a series of ones */
    double squares[HST_MAX_NODES];          /* the series' transform */
    double products[HST_MAX_NODES];         /* the two transforms */
} hst_noise_nodes;

/* The last three of those over the spectrum, and the first times its logarithm. */
typedef struct hst_noise_totals {
    double constant_squares;
    double squares;
    double products;
    double logs;
} hst_noise_totals;

typedef struct hst_noise_sums {
    /* Of data spread evenly from -1 to 1, with the first HST_OCTAVE_NODES of Chebyshev's
     * polynomials. */
    void (*moments)(const double *data, int64_t count, double *moments);
    /* Sets the signal to a multiple of fGn's spectrum, as portable/fgn_spectrum.h has it. */
    void (*fill_signal)(hst_noise_nodes *nodes, double s, const double *series, int terms);
    /* For the spectrum signal + ratio noise. */
    hst_noise_totals (*totals)(const hst_noise_nodes *nodes, double ratio);
} hst_noise_sums;

typedef const hst_noise_sums *hst_noise_sums_function(void);
hst_noise_sums_function HST_F64_VARIANTS(hst_noise_sums);

static inline const hst_noise_sums *hst_noise_sums_pick(void)
{
    return (
        (hst_noise_sums_function *const[]){HST_F64_VARIANTS(hst_noise_sums)})[hst_cpu_level()]();
}

#endif
