/* What the CPU's driver shares with its vector code. */
#ifndef HST_SIMULATE_NOISE_FGN_CPU_H
#define HST_SIMULATE_NOISE_FGN_CPU_H

#include "numeric/cpu/fft.h"
#include "simulate/noise/fgn/fgn.h"

typedef struct hst_fgn_tables {
    hst_fft fft;
    bool summed;
    int component;
} hst_fgn_tables;

typedef struct hst_fgn_pair {
    uint64_t seed;
    uint64_t transform;
    int64_t length;
    void *paths[2]; /* NULL for one that is not wanted */
    /* In each plane, a vector for each k1 of each block, the blocks in bit-reversed order. */
    void *amplitudes;
    const hst_blend *blend;
    const void *exponent; /* of the one path that is, if it varies */
} hst_fgn_pair;

/* `work` holds the transform's points, and then its amplitudes if they vary. */
typedef void hst_fgn_pair_function(const hst_fgn_tables *tables, const hst_fgn_pair *pair,
                                   void *work);
HST_DECLARE_VARIANTS(hst_fgn_pair_function, hst_fgn_make_pair);

#endif
