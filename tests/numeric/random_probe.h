/* Reaching the generators, which the library only ever inlines. */
#ifndef HST_TESTS_RANDOM_PROBE_H
#define HST_TESTS_RANDOM_PROBE_H

#include "numeric/cpu/variant.h"

typedef struct draw {
    uint32_t counter[4];
    uint32_t key[2];
} draw;

/* Philox of the draw, and Box-Muller of its counter's first two words, in the variant's type. It
 * works in vector lane `lane`, modulo their number. */
typedef void random_probe_function(const draw *in, int lane, uint32_t bits[4], void *normals);
HST_DECLARE_VARIANTS(random_probe_function, random_probe);

#endif
