/* Philox and Box-Muller of each draw in random_probe.h. */
#include "numeric/gpu/normal.clh"
#include "numeric/portable/philox.h"

KERNEL(1, 1)
void random_probe(GLOBAL const uint32_t *in, GLOBAL uint32_t *bits, GLOBAL vcomplex *normals)
{
    in += 6 * BLOCK;
    philox_block counter = philox_counter(in[0], in[1], in[2] | (uint64_t)in[3] << 32);
    philox_block block = philox(counter, in[4] | (uint64_t)in[5] << 32);
    for (int i = 0; i < 4; i++)
        bits[4 * BLOCK + i] = block.word[i];
    normals[BLOCK] = normal_pair(in[0], in[1], 1);
}
