/* The CPU's prelude: vector types and primitives for one vector level and precision, chosen by
 * REAL_BITS, VECTOR_BYTES and VARIANT from hurstle_add_vector_objects. */
#ifndef HST_NUMERIC_CPU_LANES_H
#define HST_NUMERIC_CPU_LANES_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("GCC unroll 32")
#define VCOMPLEX_ALIGNMENT

/* The name of this copy of an exported function. */
#define THIS_VARIANT(name) JOIN_EXPANDED(name, VARIANT)
#define JOIN_EXPANDED(name, variant) JOIN(name, variant)
#define JOIN(name, variant) name##_##variant

/* A word is as wide as a real. Philox uses its low 32 bits and leaves anything in the rest. */
#if REAL_BITS == 32
typedef float real;
typedef uint32_t word;
#define MANTISSA_BITS 23
#define EXPONENT_BIAS 127
#else
typedef double real;
typedef uint64_t word;
#define MANTISSA_BITS 52
#define EXPONENT_BIAS 1023
#endif
#define REAL(literal) ((real)(literal))
#define SIGN_BIT ((word)1 << (REAL_BITS - 1))

enum { LANES = VECTOR_BYTES * 8 / REAL_BITS };
typedef real lanes __attribute__((vector_size(VECTOR_BYTES)));
typedef word words __attribute__((vector_size(VECTOR_BYTES)));

/* f(0), f(1), ..., one for each lane. */
#if VECTOR_BYTES * 8 / REAL_BITS == 2
#define EACH_LANE(f) f(0), f(1)
#elif VECTOR_BYTES * 8 / REAL_BITS == 4
#define EACH_LANE(f) f(0), f(1), f(2), f(3)
#elif VECTOR_BYTES * 8 / REAL_BITS == 8
#define EACH_LANE(f) f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7)
#else
#define EACH_LANE(f)                                                                               \
    f(0), f(1), f(2), f(3), f(4), f(5), f(6), f(7), f(8), f(9), f(10), f(11), f(12), f(13), f(14), \
        f(15)
#endif
#define LANE_INDEX(i) (i)

#if defined(__x86_64__) && VECTOR_BYTES == 16
#define X86(operation) _mm_##operation
typedef __m128i x86_integers;
typedef __m128 x86_floats;
#elif VECTOR_BYTES == 32
#define X86(operation) _mm256_##operation
typedef __m256i x86_integers;
typedef __m256 x86_floats;
#elif VECTOR_BYTES == 64
#define X86(operation) _mm512_##operation
typedef __m512i x86_integers;
typedef __m512 x86_floats;
#endif
#if REAL_BITS == 32
#define X86_REAL(operation) X86(operation##_ps)
#else
#define X86_REAL(operation) X86(operation##_pd)
#endif

INLINE lanes vsplat(real value)
{
    return value - (lanes){0};
}

INLINE words vsplat_word(word value)
{
    return value + (words){0};
}

INLINE words lane_indices(void)
{
    return (words){EACH_LANE(LANE_INDEX)};
}

INLINE lanes load_lanes(const real *from)
{
    lanes value;
    memcpy(&value, from, sizeof value);
    return value;
}

INLINE void store_lanes(real *to, lanes value)
{
    memcpy(to, &value, sizeof value);
}

/* Fused wherever the level has the instruction. */
INLINE lanes vfma(lanes a, lanes b, lanes c)
{
    return a * b + c;
}

INLINE lanes vabs(lanes value)
{
    return (lanes)((words)value & ~SIGN_BIT);
}

/* `value` where the comparison that gave `mask` held, and zero elsewhere. */
#define WHERE(mask, value) ((lanes)((words)(mask) & (words)(value)))

/* For values that are not NaN. */
INLINE lanes vmax(lanes a, lanes b)
{
#ifdef X86
    return X86_REAL(max)(a, b);
#else
    return (lanes)((words)WHERE(a > b, a) | (words)WHERE(a <= b, b));
#endif
}

INLINE lanes vsqrt(lanes value)
{
#ifdef X86
    return X86_REAL(sqrt)(value);
#else
    for (int i = 0; i < LANES; i++)
        value[i] = (real)sqrt(value[i]);
    return value;
#endif
}

/* The low 32 bits of each word, read as a signed integer. */
INLINE lanes vfrom_int32(words value)
{
#if REAL_BITS == 32
    typedef int32_t integers __attribute__((vector_size(VECTOR_BYTES)));
    return __builtin_convertvector((integers)value, lanes);
#else
    /* Before AVX-512 there is no conversion, so the bits go into the mantissa of 2^52. */
    const double offset = 0x1p52 + 0x1p31;
    return (lanes)((value & 0xFFFFFFFFU) ^ (words)vsplat(offset)) - offset;
#endif
}

/* The two halves of the 64-bit product of each word's low 32 bits and `factor`. */
INLINE void vmul_wide(words value, uint32_t factor, words *high, words *low)
{
#if !defined(X86)
    for (int i = 0; i < LANES; i++) {
        uint64_t product = (uint64_t)(uint32_t)value[i] * factor;
        (*high)[i] = (word)(product >> 32);
        (*low)[i] = (word)product;
    }
#elif REAL_BITS == 64
    *low = (words)X86(mul_epu32)((x86_integers)value, (x86_integers)vsplat_word(factor));
    *high = *low >> 32;
#elif VECTOR_BYTES == 64
    x86_integers by = (x86_integers)vsplat_word(factor);
    x86_integers even = _mm512_mul_epu32((x86_integers)value, by);
    x86_integers odd = _mm512_mul_epu32(_mm512_srli_epi64((x86_integers)value, 32), by);
    *high = (words)_mm512_mask_shuffle_epi32(odd, 0x5555, even, _MM_PERM_CDAB);
    *low = (words)_mm512_mask_shuffle_epi32(even, 0xAAAA, odd, _MM_PERM_CDAB);
#else
    x86_integers in = (x86_integers)value;
    x86_integers by = (x86_integers)vsplat_word(factor);
    x86_floats first = (x86_floats)X86(mul_epu32)(X86(unpacklo_epi32)(in, in), by);
    x86_floats second = (x86_floats)X86(mul_epu32)(X86(unpackhi_epi32)(in, in), by);
    *high = (words)X86(shuffle_ps)(first, second, _MM_SHUFFLE(3, 1, 3, 1));
    *low = (words)X86(shuffle_ps)(first, second, _MM_SHUFFLE(2, 0, 2, 0));
#endif
}

#endif
