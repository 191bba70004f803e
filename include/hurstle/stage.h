/* What a Stage C file includes. With it any C compiler builds a stage as a sequential function, and
 * that build, without fused multiply-adds (-ffp-contract=off), defines the stage's meaning. It
 * needs no library but libm. docs/stage-c.md describes the language. */
#ifndef HURSTLE_STAGE_H
#define HURSTLE_STAGE_H

#include <assert.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The numbers of an HST_MODEL (docs/own-models.md). A simulation sets the bits from its type. */
#if defined(HST_REAL_BITS) && HST_REAL_BITS == 32
typedef float hst_real;
#else
typedef double hst_real;
#endif

/* HST_ELEMENTWISE(stage, function, result type, one to four operand types) defines
 *
 *     HST_STAGE void stage(int64_t n, const T in[n], const U in2[n], ..., R out[n])
 *
 * which sets out[i] = function(in[i], in2[i], ...). */
#define HST_ELEMENTWISE(stage, function, result, ...)                            \
    HST_FIFTH_(__VA_ARGS__, HST_MAP4_, HST_MAP3_, HST_MAP2_, HST_MAP1_, unused_) \
    (stage, function, result, __VA_ARGS__)

#define HST_FIFTH_(a, b, c, d, e, ...) e
#define HST_MAP_(stage, R, call, ...)                                   \
    HST_ELEMENTWISE_STAGE_ void stage(int64_t n, __VA_ARGS__, R out[n]) \
    {                                                                   \
        HST_PARALLEL for (int64_t i = 0; i < n; i++) out[i] = call;     \
    }
#define HST_MAP1_(stage, f, R, T) HST_MAP_(stage, R, f(in[i]), const T in[n])
#define HST_MAP2_(stage, f, R, T, U) \
    HST_MAP_(stage, R, f(in[i], in2[i]), const T in[n], const U in2[n])
#define HST_MAP3_(stage, f, R, T, U, V) \
    HST_MAP_(stage, R, f(in[i], in2[i], in3[i]), const T in[n], const U in2[n], const V in3[n])
#define HST_MAP4_(stage, f, R, T, U, V, W)                                              \
    HST_MAP_(stage, R, f(in[i], in2[i], in3[i], in4[i]), const T in[n], const U in2[n], \
             const V in3[n], const W in4[n])

/* hurstle's own front end defines __HURSTLE__, and has the rest built in. */
#ifdef __HURSTLE__

#define HST_STAGE HST_STAGE
#define HST_MODEL HST_MODEL
#define HST_PARALLEL HST_PARALLEL
#define HST_REQUIRE HST_REQUIRE
#define HST_ASSERT HST_ASSERT
#define HST_ADD HST_ADD

#else

#define HST_STAGE
#define HST_MODEL
#define HST_ELEMENTWISE_STAGE_
#define HST_PARALLEL

/* A test may define either first, to catch a failure in its own way. */
#ifndef HST_REQUIRE
#define HST_REQUIRE(condition) assert(condition)
#endif
#ifndef HST_ASSERT
#define HST_ASSERT(condition) assert(condition)
#endif

/* C lets these give any true value, such as -1 or the sign bit itself. In Stage C it is 1. */
#ifndef __cplusplus
#define HST_DEFINE_TEST_(test)                                 \
    static inline int hst_##test##_float_(float x)             \
    {                                                          \
        return test(x) != 0;                                   \
    }                                                          \
    static inline int hst_##test##_double_(double x)           \
    {                                                          \
        return test(x) != 0;                                   \
    }                                                          \
    static inline int hst_##test##_long_double_(long double x) \
    {                                                          \
        return test(x) != 0;                                   \
    }
HST_DEFINE_TEST_(signbit)
HST_DEFINE_TEST_(isinf)
HST_DEFINE_TEST_(isnan)
HST_DEFINE_TEST_(isfinite)
HST_DEFINE_TEST_(isnormal)
#undef HST_DEFINE_TEST_
#undef signbit
#undef isinf
#undef isnan
#undef isfinite
#undef isnormal
/* clang-format off */
#define HST_TEST_(test, x)                                                         \
    _Generic((x), float: hst_##test##_float_, long double: hst_##test##_long_double_, \
             default: hst_##test##_double_)(x)
/* clang-format on */
#define signbit(x) HST_TEST_(signbit, x)
#define isinf(x) HST_TEST_(isinf, x)
#define isnan(x) HST_TEST_(isnan, x)
#define isfinite(x) HST_TEST_(isfinite, x)
#define isnormal(x) HST_TEST_(isnormal, x)
#endif

/* Converts `value` to the element's type and adds it. Integers wrap. */
/* clang-format off */
#define HST_ADD(element, value)                                                    \
    _Generic((element),                                                            \
        float: hst_add_float_, double: hst_add_double_, char: hst_add_char_,       \
        signed char: hst_add_schar_, unsigned char: hst_add_uchar_,                \
        short: hst_add_short_, unsigned short: hst_add_ushort_,                    \
        int: hst_add_int_, unsigned: hst_add_uint_,                                \
        long: hst_add_long_, unsigned long: hst_add_ulong_,                        \
        long long: hst_add_llong_, unsigned long long: hst_add_ullong_)(&(element), value)
/* clang-format on */

#define HST_DEFINE_ADD_(name, T, Sum)                          \
    static inline void hst_add_##name##_(T element[], T value) \
    {                                                          \
        element[0] = (T)((Sum)element[0] + (Sum)value);        \
    }
HST_DEFINE_ADD_(float, float, float)
HST_DEFINE_ADD_(double, double, double)
HST_DEFINE_ADD_(char, char, int)
HST_DEFINE_ADD_(schar, signed char, int)
HST_DEFINE_ADD_(uchar, unsigned char, int)
HST_DEFINE_ADD_(short, short, int)
HST_DEFINE_ADD_(ushort, unsigned short, int)
HST_DEFINE_ADD_(int, int, unsigned)
HST_DEFINE_ADD_(uint, unsigned, unsigned)
HST_DEFINE_ADD_(long, long, unsigned long)
HST_DEFINE_ADD_(ulong, unsigned long, unsigned long)
HST_DEFINE_ADD_(llong, long long, unsigned long long)
HST_DEFINE_ADD_(ullong, unsigned long long, unsigned long long)
#undef HST_DEFINE_ADD_

/* Word `which` of Philox4x32-10, keyed by the seed, at the counter (0x05000000, stream, index). */
static inline uint32_t hst_random_word_(uint64_t seed, uint32_t stream, uint64_t index, int which)
{
    uint32_t word[4] = {0x05000000u, stream, (uint32_t)index, (uint32_t)(index >> 32)};
    uint32_t key[2] = {(uint32_t)seed, (uint32_t)(seed >> 32)};
    for (int pass = 0; pass < 10; pass++) {
        const uint64_t first = (uint64_t)0xD2511F53u * word[0];
        const uint64_t second = (uint64_t)0xCD9E8D57u * word[2];
        word[0] = (uint32_t)(second >> 32) ^ word[1] ^ key[0];
        word[1] = (uint32_t)second;
        word[2] = (uint32_t)(first >> 32) ^ word[3] ^ key[1];
        word[3] = (uint32_t)first;
        key[0] += 0x9E3779B9u;
        key[1] += 0xBB67AE85u;
    }
    return word[which];
}

/* Returns a number uniform on (0, 1), which depends on the three arguments alone.
 * seed: the generator's key.
 * stream: tells apart the numbers that one iteration draws.
 * index: tells iterations apart. */
static inline double hst_uniform(uint64_t seed, uint32_t stream, uint64_t index)
{
    return (hst_random_word_(seed, stream, index, 0) + 0.5) * 0x1p-32;
}

/* Standard normal, and independent of the uniform that has the same arguments. */
static inline double hst_normal(uint64_t seed, uint32_t stream, uint64_t index)
{
    const double uniform = (hst_random_word_(seed, stream, index, 2) + 0.5) * 0x1p-32;
    const double turns = hst_random_word_(seed, stream, index, 3) * 0x1p-32;
    return sqrt(-2 * log(uniform)) * cos(6.283185307179586 * turns);
}

/* hst_uniform to 23 bits, and still inside (0, 1). */
static inline float hst_uniformf(uint64_t seed, uint32_t stream, uint64_t index)
{
    return ((float)(hst_random_word_(seed, stream, index, 0) >> 9) + 0.5f) * 0x1p-23f;
}

/* hst_normal, rounded. */
static inline float hst_normalf(uint64_t seed, uint32_t stream, uint64_t index)
{
    return (float)hst_normal(seed, stream, index);
}

#endif
#endif
