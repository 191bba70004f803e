/* A sum over n frequencies of data times a smooth function of frequency, from under a hundred of
 * the function's values.
 *
 * The lowest frequencies are nodes themselves. The rest fall into octaves, on each of which the
 * function is replaced by its polynomial through Chebyshev's nodes. So the data are reduced once to
 * a weight at each node. A spectrum such as 1 / (w^-3 + r) is then right to about nine digits. */
#ifndef HST_ESTIMATE_MEMORY_OCTAVES_H
#define HST_ESTIMATE_MEMORY_OCTAVES_H

#include <stdint.h>

enum { HST_OCTAVE_NODES = 12, HST_MAX_NODES = 64 * HST_OCTAVE_NODES };

typedef struct hst_octaves {
    int64_t frequencies;
    int count;                    /* of nodes */
    double places[HST_MAX_NODES]; /* among the frequencies, which are counted from 0 */
    double shares[HST_OCTAVE_NODES][HST_OCTAVE_NODES]; /* of each moment in each node's weight */
} hst_octaves;

void hst_octaves_start(int64_t frequencies, hst_octaves *octaves);

/* Gives a weight at each node, for `data` at each frequency. */
void hst_octaves_reduce(const hst_octaves *octaves, const double *data, double *weights);

#endif
