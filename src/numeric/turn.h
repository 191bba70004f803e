/* Roots of unity in double precision, and tables of them in either precision. */
#ifndef HST_NUMERIC_TURN_H
#define HST_NUMERIC_TURN_H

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

/* exp(-2 pi i part / whole), for part >= 0 and a whole that is a power of two. */
hst_complex hst_turn(int64_t part, int64_t whole);

/* The same for many parts below one whole, as the product of a coarse and a fine turn. */
typedef struct hst_turns {
    int fine_bits;
    hst_complex *fine;
    hst_complex *coarse;
} hst_turns;

hst_status hst_turns_create(int64_t whole, hst_turns *turns, hst_error *error);
void hst_turns_free(hst_turns *turns);

static inline hst_complex hst_turns_at(const hst_turns *turns, int64_t part)
{
    int64_t coarse = part >> turns->fine_bits;
    return hst_complex_multiply(turns->coarse[coarse],
                                turns->fine[part - (coarse << turns->fine_bits)]);
}

#endif
