/* What the host, the CPU's vector code and the kernels of a mix share. */
#ifndef HST_SIMULATE_MIX_PORTABLE_LAUNCH_H
#define HST_SIMULATE_MIX_PORTABLE_LAUNCH_H

#define MIX_BLOCK_DRAWS 256
#define MIX_MAX_MEMBERS 128

/* The most draws of a block that a member can take. */
#define MIX_ROOM(ends, member) \
    (((ends)[member] - ((member) ? (ends)[(member)-1] : 0) + 0xFFFFFFU) >> 24)

/* How one member gives one label: a law, with `count` of the mix's numbers from `first`. */
typedef struct hst_mix_label {
    int law;
    uint32_t name_hash;
    int first;
    int count;
} hst_mix_label;

/* Member m's places are from first[m] up to first[m + 1]. */
typedef struct hst_mix_rows {
    int first[MIX_MAX_MEMBERS + 1];
} hst_mix_rows;

/* Offsets and strides count elements. */
typedef struct hst_mix_launch {
    uint64_t seed;
    uint64_t first_draw;
    int64_t skipped; /* the first draw's paths that come before the first path */
    int64_t paths;   /* or the draws to label */
    int64_t paths_per_draw;
    int64_t out_offset;
    int64_t draw_stride;
    int members;
    int labels;
    int slices;        /* the threads that share a draw's paths */
    int is_positioned; /* the device has offsets to add to the seed and the first path */
} hst_mix_launch;

#endif
