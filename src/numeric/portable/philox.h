/* Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3",
 * 2011) and our layout of its counter, which docs/randomness.md specifies. Users' seeds depend on
 * both, so neither may change. */
#ifndef HST_NUMERIC_PORTABLE_PHILOX_H
#define HST_NUMERIC_PORTABLE_PHILOX_H

#include "numeric/portable/philox_keys.h"

/* Bits 24 to 31 of the counter's first word say what a draw is for. */
#define PURPOSE_SPECTRUM 0x00000000U
#define PURPOSE_STEP 0x01000000U
#define PURPOSE_EVENT 0x02000000U
#define PURPOSE_SAMPLER 0x03000000U
#define PURPOSE_PARAMETER 0x04000000U
/* Bits 16 to 23 tell a model's noises apart. */
#define PURPOSE_COMPONENT(index) ((uint32_t)(index) << 16)

typedef struct philox_block {
    words word[4];
} philox_block;

/* The index is in a word that the first round does not multiply, so draws that differ only in it
 * share four of their twenty multiplications. */
INLINE philox_block philox_counter(uint32_t purpose, words index, uint64_t path)
{
    philox_block counter = {{vsplat_word(purpose), index, vsplat_word((uint32_t)path),
                             vsplat_word((uint32_t)(path >> 32))}};
    return counter;
}

INLINE philox_block philox_mix(philox_block in, uint32_t low_key, uint32_t high_key)
{
    philox_block out;
    words high_0;
    words high_2;
    vmul_wide(in.word[0], 0xD2511F53U, &high_0, &out.word[3]);
    vmul_wide(in.word[2], 0xCD9E8D57U, &high_2, &out.word[1]);
    out.word[0] = high_2 ^ (in.word[1] ^ vsplat_word(low_key));
    out.word[2] = high_0 ^ (in.word[3] ^ vsplat_word(high_key));
    return out;
}

INLINE philox_block philox_round(philox_block in, uint64_t seed, uint32_t round)
{
    return philox_mix(in, PHILOX_LOW_KEY(seed, round), PHILOX_HIGH_KEY(seed, round));
}

INLINE philox_block philox(philox_block block, uint64_t seed)
{
    UNROLL
    for (uint32_t round = 0; round < PHILOX_ROUNDS; round++)
        block = philox_round(block, seed, round);
    return block;
}

#endif
