/* Reaching the Poisson sampler, which the library only ever inlines. */
#ifndef HST_TESTS_POISSON_PROBE_H
#define HST_TESTS_POISSON_PROBE_H

#include "numeric/cpu/variant.h"

#include <stdint.h>

/* Draws `count` variates, a multiple of 16, in the variant's type. Neighbours take `means[0]` and
 * `means[1]` in turn. */
typedef void poisson_probe_function(const double means[2], int count, double *variates);
HST_DECLARE_VARIANTS(poisson_probe_function, poisson_probe);

#endif
