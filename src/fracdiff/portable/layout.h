/* How a run is cut into pieces, and the constants of the FFT methods' guard. The host and the
 * kernels share it.
 *
 * The FFT methods are overlap-save, with two real values to a complex point. On the CPU a piece is
 * two neighbouring segments of one series, each with `halo` values of history and span / 2 results.
 * On a GPU it is one segment (gpu/convolve.clh). The piece's first value is taken off as a level
 * and added back after.
 *
 * A transform spreads the rounding error of its largest value over all of its results. So a result
 * is trusted only if its own window holds a value within 2^TRUST_BITS of that one. The others are
 * worked out again: directly, or by a transform that leaves the large values out. */
#ifndef HST_FRACDIFF_PORTABLE_LAYOUT_H
#define HST_FRACDIFF_PORTABLE_LAYOUT_H

#define TRUST_BITS (REAL_BITS == 32 ? 8 : 12)
/* Values from 2^HUGE_BITS could overflow inside a transform, and are scaled down by as much. */
#define HUGE_BITS (REAL_BITS == 32 ? 64 : 512)
/* The first partial sums hold too few values to be trusted, so they are always direct. */
#define DIRECT_HEAD 256
/* Halos and pieces start at multiples of this, which is a multiple of every vector's width. */
#define PIECE_ALIGNMENT 16
/* A GPU's table for a transform in one block: the spectrum, then a twist for each thread. */
#define SPECTRUM_ENTRIES(size) ((size) + (size) / 16)

/* Offsets and strides count elements. A position is an index along a row of the input, and
 * `out_offset` is where position 0 would be. */
typedef struct hst_diff_layout {
    int64_t in_offset;
    int64_t in_stride;
    int64_t out_offset;
    int64_t out_stride;
    int64_t length;
    int64_t from;   /* results are wanted from here ... */
    int64_t to;     /* ... up to here */
    int64_t origin; /* piece p covers positions from origin + p span */
    int64_t span;
    int64_t pieces; /* in a series */
    int64_t window;
    int64_t halo;
    /* The rest is for a GPU alone. */
    int64_t begin;        /* the position of the output's first column */
    int64_t skips_warmup; /* results are wanted only from a series' first full window */
    int64_t table_stride; /* from one series' weights or gains to the next's; 0 if they share */
    int64_t window_offset;
    int64_t window_stride;
    int64_t map_offset; /* of the first row of places, after each series' hst_gap_state */
} hst_diff_layout;

/* What a stretch of a series holds. A position that it lacks is NO_POSITION, or -1 for `last`. */
typedef struct hst_gap_state {
    int present;
    int first;
    int last;
    int first_gap;
} hst_gap_state;

#define NO_POSITION 0x7FFFFFFF

#endif
