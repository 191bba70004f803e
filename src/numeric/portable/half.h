/* Rounding f32 to f16 or bf16: to the nearest, ties to even, and to infinity past the largest.
 * The result is in a word's low 16 bits. */
#ifndef HST_NUMERIC_PORTABLE_HALF_H
#define HST_NUMERIC_PORTABLE_HALF_H

#if defined(__CUDACC__)

INLINE words f16_bits(lanes value)
{
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

#else

/* Adding 2^13 times a value's power of two rounds it to 11 bits, which are then the sum's lowest.
 * Subnormals share the power of the least normal number. */
INLINE words f16_bits(lanes value)
{
    lanes size = vselect(vabs(value) < 65536, vabs(value), vsplat(65536));
    words power = float_bits(vmax(size, vsplat(0x1p-14F))) & 0x7F800000U;
    words rounder = power + (13U << 23);
    words digits = float_bits(size + bits_float(rounder)) - rounder;
    words sign = float_bits(value) >> 16 & 0x8000U;
    words quiet = one_where(vnot(vabs(value) >= 0)) << 9;
    return (((power - 0x38800000U) >> 13) + digits) | sign | quiet;
}

#endif

INLINE words bf16_bits(lanes value)
{
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    unsigned short bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    words bits = float_bits(vselect(vabs(value) >= 0, value, vsplat(NAN)));
    return (bits + 0x7FFFU + (bits >> 16 & 1U)) >> 16;
#endif
}

#endif
