/* The CPU's FFT of a power-of-two size, with vectors along the one transform.
 *
 * Write size = lanes * rows, an input's index as k1 * rows + k2 and an output's as n1 + lanes * n2.
 * A block is the lanes x lanes square of inputs with `lanes` neighbouring k2. It is transformed
 * over k1, multiplied by exp(-2 pi i n1 k2 / size) and transposed, which puts n1 across the lanes
 * of row k2. What is left is a transform over the rows that is the same in every lane. */
#ifndef HST_NUMERIC_CPU_FFT_H
#define HST_NUMERIC_CPU_FFT_H

#include "numeric/cpu/variant.h"

enum {
    /* Transforms over this many rows or fewer are done in registers. */
    HST_FFT_LEAF_ROWS = 16,
    /* Blocks past this many points multiply two tabled twiddles, to keep the tables in cache. */
    HST_FFT_FINE_POINTS = 8192,
};

/* Tables in the variant's precision. Read-only once made. */
typedef struct hst_fft {
    hst_variant variant;
    int64_t size;
    int64_t rows;
    void *fine_twiddles;   /* a vector for each n1 of each of the first blocks */
    void *coarse_twiddles; /* a scalar for each n1 of each run of that many blocks */
    void
        *pass_twiddles; /* w^k, w^2k, w^3k for each k of each radix-4 pass, the widest pass first */
} hst_fft;

/* For a size from 16 in f64 and from 32 in f32. It uses the widest vectors that the processor has
 * and that the size can fill. After a failure, or when zeroed, `fft` may still be freed. */
hst_status hst_fft_create(int64_t size, hst_dtype dtype, hst_fft *fft, hst_error *error);
void hst_fft_free(hst_fft *fft);

/* Transforms `size` complex values, their parts interleaved, in place. `work` is as large and is
 * aligned for vectors. */
void hst_fft_forward(const hst_fft *fft, void *values, void *work);

/* `index` with its low `bits` bits in the opposite order. */
static inline int64_t hst_reverse_bits(int64_t index, int bits)
{
    uint32_t x = __builtin_bswap32((uint32_t)index);
    x = (x & 0x0F0F0F0FU) << 4 | (x >> 4 & 0x0F0F0F0FU);
    x = (x & 0x33333333U) << 2 | (x >> 2 & 0x33333333U);
    x = (x & 0x55555555U) << 1 | (x >> 1 & 0x55555555U);
    return (int64_t)((uint64_t)x >> (32 - bits));
}

typedef void hst_fft_forward_function(const hst_fft *fft, void *values, void *work);
HST_DECLARE_VARIANTS(hst_fft_forward_function, hst_fft_forward);

#endif
