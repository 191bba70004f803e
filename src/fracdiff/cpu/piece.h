/* What the CPU's driver shares with its vector code. */
#ifndef HST_FRACDIFF_CPU_PIECE_H
#define HST_FRACDIFF_CPU_PIECE_H

#include "numeric/cpu/fft.h"

typedef struct hst_diff_tables {
    hst_variant variant;   /* of the direct sum */
    int64_t integer_order; /* ordinary differences to take before the weights */
    int64_t window;
    int64_t halo;
    int64_t reach; /* how far before its start a piece reads */
    int64_t span;  /* results in a piece of the plan's method */
    void *weights;
    /* For the FFT methods alone: */
    hst_fft fft;
    void *gains;
    void *spectrum; /* rows of vectors, in bit-reversed order */
} hst_diff_tables;

/* Some results of one series. */
typedef struct hst_diff_piece {
    const void *in;
    int64_t length;
    int64_t start; /* of the piece, which is `from` or a little before */
    int64_t from;
    int64_t to;
    void *out; /* the result at `from` */
} hst_diff_piece;

/* `work` holds the transform's points. */
typedef void hst_diff_piece_function(const hst_diff_tables *tables, const hst_diff_piece *piece,
                                     void *work);
HST_DECLARE_VARIANTS(hst_diff_piece_function, hst_diff_directly);
HST_DECLARE_VARIANTS(hst_diff_piece_function, hst_diff_by_fft);

/* (1 - B)^integer_order of `count` values with zeros before them, for integer_order >= 1. */
typedef void hst_diff_integer_function(const void *in, int64_t count, int64_t integer_order,
                                       void *out);
HST_DECLARE_VARIANTS(hst_diff_integer_function, hst_diff_integer);

#endif
