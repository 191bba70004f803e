/* Roots of unity in double precision, and tables of them in either precision. */
#ifndef HST_NUMERIC_TWIDDLE_H
#define HST_NUMERIC_TWIDDLE_H

#include <hurstle/array.h>

typedef struct hst_complex {
    double re;
    double im;
} hst_complex;

static inline hst_complex hst_complex_multiply(hst_complex a, hst_complex b)
{
    return (hst_complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/* Stores `value` as element `index` of a table of HST_F32 or HST_F64. */
static inline void hst_store_real(void *table, hst_dtype dtype, int64_t index, double value)
{
    if (dtype == HST_F32)
        ((float *)table)[index] = (float)value;
    else
        ((double *)table)[index] = value;
}

static inline void hst_store_complex(void *table, hst_dtype dtype, int64_t index, hst_complex value)
{
    hst_store_real(table, dtype, 2 * index, value.re);
    hst_store_real(table, dtype, 2 * index + 1, value.im);
}

/* exp(-2 pi i part / size), for part >= 0 and a size that is a power of two. */
hst_complex hst_twiddle(int64_t part, int64_t size);

/* The same for many parts of one size, as the product of a coarse and a fine twiddle. */
typedef struct hst_twiddles {
    int fine_bits;
    hst_complex *fine;
    hst_complex *coarse;
} hst_twiddles;

hst_status hst_twiddles_create(int64_t size, hst_twiddles *twiddles, hst_error *error);
void hst_twiddles_free(hst_twiddles *twiddles);

static inline hst_complex hst_twiddles_at(const hst_twiddles *twiddles, int64_t part)
{
    int64_t coarse = part >> twiddles->fine_bits;
    return hst_complex_multiply(twiddles->coarse[coarse],
                                twiddles->fine[part - (coarse << twiddles->fine_bits)]);
}

#endif
