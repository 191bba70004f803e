#include "estimate/memory/octaves.h"

#include "estimate/memory/noise_sums.h"

#include <math.h>
#include <string.h>

/* Below this, an octave has no more frequencies than it would have nodes. */
enum { MAX_EXACT = 2 * HST_OCTAVE_NODES };

static double node_angle(int node)
{
    return M_PI * (node + 0.5) / HST_OCTAVE_NODES;
}

void hst_octaves_start(int64_t frequencies, hst_octaves *octaves)
{
    octaves->frequencies = frequencies;
    octaves->count = 0;
    int64_t end = frequencies;
    for (; end > MAX_EXACT; end /= 2) {
        int64_t start = end / 2;
        double reach = (double)(end - 1 - start) / 2;
        for (int node = 0; node < HST_OCTAVE_NODES; node++)
            octaves->places[octaves->count++] = (double)start + reach * (1 + cos(node_angle(node)));
    }
    for (int64_t k = 0; k < end; k++)
        octaves->places[octaves->count++] = (double)k;
    for (int node = 0; node < HST_OCTAVE_NODES; node++)
        for (int degree = 0; degree < HST_OCTAVE_NODES; degree++)
            octaves->shares[node][degree] =
                (degree > 0 ? 2 : 1) * cos(degree * node_angle(node)) / HST_OCTAVE_NODES;
}

void hst_octaves_reduce(const hst_octaves *octaves, const double *data, double *weights)
{
    const hst_noise_sums *sums = hst_noise_sums_pick();
    int64_t end = octaves->frequencies;
    for (; end > MAX_EXACT; end /= 2) {
        double moments[HST_OCTAVE_NODES];
        sums->moments(data + end / 2, end - end / 2, moments);
        for (int node = 0; node < HST_OCTAVE_NODES; node++) {
            double weight = 0;
            for (int degree = 0; degree < HST_OCTAVE_NODES; degree++)
                weight += octaves->shares[node][degree] * moments[degree];
            *weights++ = weight;
        }
    }
    memcpy(weights, data, (size_t)end * sizeof *data);
}
