/* The keys of Philox's rounds, which the host may work out for a kernel. */
#ifndef HST_NUMERIC_PORTABLE_PHILOX_KEYS_H
#define HST_NUMERIC_PORTABLE_PHILOX_KEYS_H

#define PHILOX_ROUNDS 10
#define PHILOX_LOW_KEY(seed, round) ((uint32_t)(seed) + (round)*0x9E3779B9U)
#define PHILOX_HIGH_KEY(seed, round) ((uint32_t)((seed) >> 32) + (round)*0xBB67AE85U)

typedef struct philox_keys {
    uint32_t low[PHILOX_ROUNDS];
    uint32_t high[PHILOX_ROUNDS];
} philox_keys;

#endif
