/* Box-Muller on vectors: two 32-bit words a and b give the pair of standard normals
 * sqrt(-2 ln((a + 1/2) / 2^32)) exp(2 pi i b / 2^32), good to a few units of the last place of the
 * radius. The series are Taylor's, cut where the next term is under half a unit. */
#ifndef HST_NUMERIC_CPU_NORMAL_H
#define HST_NUMERIC_CPU_NORMAL_H

#include "numeric/cpu/lanes.h"
#include "numeric/portable/complex.h"

enum {
    LOG_TERMS = REAL_BITS == 32 ? 4 : 10,
    SINE_TERMS = REAL_BITS == 32 ? 6 : 11,
    COSINE_TERMS = REAL_BITS == 32 ? 7 : 11,
};

/* With u = 2^e (1 + f) and s = f / (2 + f), ln u = e ln 2 + 2 (s + s^3 / 3 + s^5 / 5 + ...). */
INLINE lanes normal_radius(words a)
{
    /* Read as signed, the word keeps its accuracy both where u nears 0 and where it nears 1. */
    lanes offset = vfrom_int32(a) + REAL(0.5);
    lanes wrap = WHERE(offset < 0, vsplat(REAL(0x1p32)));
    words rounding = (words)vsplat(1) - (words)vsplat(REAL(M_SQRT1_2));
    words exponent = ((words)(offset + wrap) + rounding) >> MANTISSA_BITS;
    lanes scale = (lanes)(((word)2 * EXPONENT_BIAS - exponent) << MANTISSA_BITS);
    lanes f = vfma(offset, scale, vfma(wrap, scale, vsplat(-1)));
    lanes s = f / (2 + f);
    lanes series = vsplat(REAL(-4.0 / (2 * LOG_TERMS - 1)));
    UNROLL
    for (int term = LOG_TERMS - 2; term >= 0; term--)
        series = vfma(series, s * s, vsplat(REAL(-4.0 / (2 * term + 1))));
    lanes from_exponent = vfrom_int32(EXPONENT_BIAS + 32 - exponent) * REAL(2 * M_LN2);
    return vsqrt(vfma(series, s, from_exponent));
}

/* 1 / first! - square / (first + 2)! + square^2 / (first + 4)! - ... */
INLINE lanes alternating_series(lanes square, int first, int terms)
{
    double coefficients[SINE_TERMS + 1] = {1};
    UNROLL
    for (int term = 1; term < terms; term++)
        coefficients[term] =
            -coefficients[term - 1] / ((first + 2 * term) * (first + 2 * term - 1));
    lanes sum = vsplat((real)coefficients[terms - 1]);
    UNROLL
    for (int term = terms - 2; term >= 0; term--)
        sum = vfma(sum, square, vsplat((real)coefficients[term]));
    return sum;
}

/* radius exp(2 pi i b / 2^32). Half turns come off the angle exactly, as integers. */
INLINE vcomplex normal_from_polar(lanes radius, words b)
{
    words half_turn = (b + 0x40000000U) << (REAL_BITS - 32) & SIGN_BIT;
    lanes signed_radius = (lanes)((words)radius ^ half_turn);
    lanes angle = vfrom_int32(b + b) * REAL(M_PI * 0x1p-32);
    lanes square = angle * angle;
    return vcomplex_of(signed_radius * alternating_series(square, 0, COSINE_TERMS),
                       signed_radius * angle * alternating_series(square, 1, SINE_TERMS));
}

INLINE vcomplex normal_pair(words a, words b, lanes scale)
{
    return normal_from_polar(scale * normal_radius(a), b);
}

#endif
