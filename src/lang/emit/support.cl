/* The pieces from which emitted code takes what it needs. Each runs from a line that names it to
 * the next such line. A name that ends in a device's kind is preferred on that device. TYPE stands
 * for the scalar type that the piece is asked for, and UNSIGNED for the unsigned one of its size.
 *
 * The pieces for the CPU and CUDA, with their comments, are in the fingerprint of a compiled stage.
 * Any edit to one makes the stored images that use it need a compiler again. */

/* piece start.cpu */
/* Compile with -ffp-contract=off, and never with fast-math options. */
#include <math.h>
#include <stdint.h>
#define HST_FUNCTION static inline
#define HST_INLINE static inline __attribute__((always_inline))
#define HST_TABLE static const
#if defined(__clang__)
#define HST_UNROLL _Pragma("unroll")
#define HST_INDEPENDENT
#else
#define HST_UNROLL _Pragma("GCC unroll 32")
#define HST_INDEPENDENT _Pragma("GCC ivdep")
#endif
typedef int64_t hst_index;

/* piece start.cuda */
/* Compile with --fmad=false, and never with fast-math options. */
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef unsigned int uint32_t;
typedef unsigned long uint64_t;
#define HST_FUNCTION static __device__ inline
#define HST_INLINE static __device__ __forceinline__
#define HST_TABLE static __device__ const
#define HST_KERNEL extern "C" __global__ __launch_bounds__(HST_THREADS)
#define HST_THREAD(axis) ((int)threadIdx.axis)
#define HST_BLOCK(axis) ((int)blockIdx.axis)
#define HST_BLOCK_SIZE(axis) ((int)blockDim.axis)
#ifndef INFINITY
#define INFINITY __int_as_float(0x7F800000)
#define NAN __int_as_float(0x7FC00000)
#endif

/* piece start.opencl */
/* Build with -cl-fp32-correctly-rounded-divide-sqrt, and never with fast-math options. */
#pragma OPENCL FP_CONTRACT OFF
typedef char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t;
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;
#define HST_FUNCTION static inline
#define HST_INLINE static inline __attribute__((always_inline))
#define HST_TABLE __constant
#define HST_KERNEL __kernel
#define HST_AXIS_x 0
#define HST_AXIS_y 1
#define HST_AXIS_z 2
#define HST_THREAD(axis) ((int)get_local_id(HST_AXIS_##axis))
#define HST_BLOCK(axis) ((int)get_group_id(HST_AXIS_##axis))
#define HST_BLOCK_SIZE(axis) ((int)get_local_size(HST_AXIS_##axis))

/* piece gpu */
#define HST_UNROLL _Pragma("unroll")
#define HST_NO_UNROLL _Pragma("unroll 1")
#if defined(__CUDACC__) || defined(cl_nv_pragma_unroll)
#define HST_NVIDIA
#endif
#ifndef HST_THREADS
#define HST_THREADS 256
#endif
/* Define HST_WIDE where an array has 2^31 elements or more. */
#ifdef HST_WIDE
typedef int64_t hst_index;
#else
typedef int32_t hst_index;
#endif

/* piece double.opencl */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* piece claim.cpu */
#define HST_GLOBAL
#define hst_claim(word, value) __sync_val_compare_and_swap(word, 0, value)
#define hst_peek(word) __atomic_load_n(word, __ATOMIC_RELAXED)

/* piece claim.cuda */
#define HST_GLOBAL
#define hst_claim(word, value) atomicCAS(word, 0, value)
#define hst_peek(word) (*(word))

/* piece claim.opencl */
#define HST_GLOBAL __global
#define hst_claim(word, value) atomic_cmpxchg(word, 0, value)
#define hst_peek(word) (*(word))

/* piece fault */
#include "lang/emit/portable/fault.h"

HST_INLINE void hst_fail(hst_fault *own, uint32_t check, int64_t first, int64_t second)
{
    own->step = 1;
    own->check = check;
    own->operands[0] = first;
    own->operands[1] = second;
}

/* Whether an earlier step of the call has failed. The first step need not look. */
HST_INLINE int hst_is_skipped(HST_GLOBAL hst_fault *fault, uint32_t step)
{
    const uint32_t failed = step > 1 ? hst_peek(&fault->step) : 0;
    return failed != 0 && failed != step;
}

/* The first failure to arrive is the one that is kept. */
HST_INLINE void hst_report(HST_GLOBAL hst_fault *fault, uint32_t step, uint32_t nest,
                           const hst_fault *own, int64_t outer, int64_t middle, int64_t inner)
{
    if (hst_peek(&fault->step) != 0 || hst_claim(&fault->step, step) != 0)
        return;
    fault->check = own->check;
    fault->nest = nest;
    fault->operands[0] = own->operands[0];
    fault->operands[1] = own->operands[1];
    fault->counters[0] = outer;
    fault->counters[1] = middle;
    fault->counters[2] = inner;
}

/* piece keep_loop */
/* An effect that keeps a loop. ptxas sees through an empty asm, so it gets one instruction, which
 * signals no event. gcc and OpenCL C 1.2 keep a loop that never ends without help. */
#if defined(HST_NVIDIA)
#define HST_KEEP_LOOP asm volatile("pmevent.mask 0;");
#elif defined(__clang__) && !defined(__OPENCL_VERSION__)
#define HST_KEEP_LOOP __asm__ volatile("");
#else
#define HST_KEEP_LOOP
#endif

/* piece chain */
/* A slope may be infinite where the operand does not move, and the reverse. */
HST_INLINE TYPE hst_chain_TYPE(TYPE slope, TYPE tangent)
{
    const TYPE product = slope * tangent;
    return (slope == 0) | (tangent == 0) ? 0 : product;
}

/* piece digamma */
/* By reflection, the recurrence, and Stirling's series. */
HST_FUNCTION double hst_digamma(double x)
{
    const double pi = 3.141592653589793;
    double sum = x < 0 ? -pi / tan(pi * x) : 0;
    for (x = x < 0 ? 1 - x : x; x < 32; x++)
        sum -= 1 / x;
    const double y = 1 / (x * x);
    return sum + log(x) - 0.5 / x - y * (1.0 / 12 - y * (1.0 / 120 - y * (1.0 / 252 - y / 240)));
}

/* piece edges */
/* How many iterations of each parallel loop are known to come before and after this one. */
typedef struct hst_edges {
    int before[3];
    int after[3];
} hst_edges;

/* piece words */
#ifdef __CUDACC__
#define HST_WORDS(pointer) ((uint64_t *)(pointer))
#else
#define HST_WORDS(pointer) ((__global uint64_t *)(pointer))
#endif

/* Each hexadecimal digit of `order` picks a byte of the result from the eight that are given. */
HST_INLINE uint32_t hst_permute(uint32_t low, uint32_t high, uint32_t order)
{
    uint32_t result = 0;
#ifdef HST_NVIDIA
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(order));
#else
    HST_UNROLL
    for (int i = 0; i < 4; i++) {
        const uint32_t byte = order >> 4 * i;
        result |= ((byte & 4 ? high : low) >> 8 * (byte & 3) & 0xFF) << 8 * i;
    }
#endif
    return result;
}

/* piece unpack */
/* row[index], by way of its word, which its neighbours share. */
#define hst_unpack_TYPE(row, index) \
    hst_pick_TYPE(HST_WORDS(row)[(index) >> (4 - sizeof(TYPE))], (int)(index))
HST_INLINE int32_t hst_pick_TYPE(uint64_t word, int index)
{
    const uint32_t byte = (uint32_t)index * (uint32_t)sizeof(TYPE);
    const uint32_t part = byte & 4 ? (uint32_t)(word >> 32) : (uint32_t)word;
#ifdef HST_NVIDIA
    if ((TYPE)-1 > 0) {
        const uint32_t order = sizeof(TYPE) == 1 ? 0x4440 + (byte & 3) : 0x4410 + 0x11 * (byte & 3);
        const uint32_t value = hst_permute(part, 0, order);
#ifdef __CUDACC__
        __builtin_assume(value >> 8 * sizeof(TYPE) == 0);
#endif
        return (int32_t)value;
    }
#endif
    return (TYPE)(part >> 8 * (byte & 3));
}

/* piece dot */
HST_INLINE uint32_t hst_half(uint64_t word, int index)
{
    return index & 4 ? (uint32_t)(word >> 32) : (uint32_t)word;
}

/* Three bytes of a row, in one step if the middle one shares its four with another. */
#define hst_window(row, a, b, c)                                                                \
    hst_gather((row)[(a) >> 3], (row)[(b) >> 3], (row)[(c) >> 3], (int)(a), (int)(b), (int)(c), \
               (a) >> 2 == (b) >> 2, (c) >> 2 == (b) >> 2)
HST_INLINE uint32_t hst_gather(uint64_t first, uint64_t middle, uint64_t last, int a, int b, int c,
                               int is_with_first, int is_with_last)
{
    const uint32_t order = (a & 3) + 0x10 * (b & 3) + 0x100 * (c & 3) + 0x400;
    if ((b & 3) == 0 ? is_with_last : !is_with_first & is_with_last)
        return hst_permute(hst_half(first, a), hst_half(last, c), order + 0x40);
    if (is_with_first)
        return hst_permute(hst_half(first, a), hst_half(last, c), order);
    const uint32_t two = hst_permute(hst_half(first, a), hst_half(middle, b), order + 0x40);
    return hst_permute(two, hst_half(last, c), 0x410 + 0x100 * (c & 3));
}

HST_INLINE int32_t hst_dot(uint32_t bytes, int a, int b, int c, int32_t sum)
{
#if defined(HST_NVIDIA) && !defined(HST_NO_DOT) && (!defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 610)
    const int weights = (a & 0xFF) | (b & 0xFF) << 8 | (c & 0xFF) << 16;
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(bytes), "r"(weights));
    return sum;
#else
    return sum + a * (int)(bytes & 0xFF) + b * (int)(bytes >> 8 & 0xFF) +
           c * (int)(bytes >> 16 & 0xFF);
#endif
}

/* piece pack */
HST_INLINE uint64_t hst_pack_TYPE(const int32_t *values)
{
    uint32_t pairs[4];
    HST_UNROLL
    for (int i = 0; i < 4; i++)
        pairs[i] = sizeof(TYPE) == 1 ? hst_permute(values[2 * i], values[2 * i + 1], 0x0040)
                                     : (uint32_t)values[i];
    return (uint64_t)hst_permute(pairs[2], pairs[3], 0x5410) << 32 |
           hst_permute(pairs[0], pairs[1], 0x5410);
}

/* piece whole_root */
/* The square root of a whole number. On NVIDIA's GPUs these are the steps of the correctly rounded
 * root, less its branch for arguments that are tiny or infinite. The small term is for 0. */
HST_INLINE float hst_whole_root_float(float square)
{
#ifdef HST_NVIDIA
    float inverse;
    asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(square + 1e-20f));
    const float root = square * inverse;
    return fma(fma(-root, root, square), 0.5f * inverse, root);
#else
    return sqrt(square);
#endif
}

/* piece bits */
HST_INLINE UNSIGNED hst_bits_TYPE(TYPE value)
{
    union {
        TYPE value;
        UNSIGNED bits;
    } both;
    both.value = value;
    return both.bits;
}

/* piece sum_overflows */
HST_INLINE int hst_sum_overflows_TYPE(TYPE a, TYPE b)
{
    const TYPE sum = (TYPE)((UNSIGNED)a + (UNSIGNED)b);
    return ((a ^ sum) & (b ^ sum)) < 0;
}

/* piece difference_overflows */
HST_INLINE int hst_difference_overflows_TYPE(TYPE a, TYPE b)
{
    const TYPE difference = (TYPE)((UNSIGNED)a - (UNSIGNED)b);
    return ((a ^ b) & (a ^ difference)) < 0;
}

/* piece product_overflows.cpu */
HST_INLINE int hst_product_overflows_TYPE(TYPE a, TYPE b)
{
    TYPE product;
    return __builtin_mul_overflow(a, b, &product);
}

/* piece product_overflows.cuda */
HST_INLINE int hst_product_overflows_TYPE(TYPE a, TYPE b)
{
    const TYPE high = sizeof a == 4 ? __mulhi((int)a, (int)b) : __mul64hi(a, b);
    return high != ((TYPE)((UNSIGNED)a * (UNSIGNED)b) < 0 ? -1 : 0);
}

/* piece product_overflows.opencl */
HST_INLINE int hst_product_overflows_TYPE(TYPE a, TYPE b)
{
    return mul_hi(a, b) != ((TYPE)((UNSIGNED)a * (UNSIGNED)b) < 0 ? -1 : 0);
}

/* piece abs */
HST_INLINE TYPE hst_abs_TYPE(TYPE a)
{
    return a < 0 ? -a : a;
}

/* piece fmin.cpu */
/* The library's is a call, which would keep its loop from being vectorised. */
HST_INLINE TYPE hst_fmin_TYPE(TYPE a, TYPE b)
{
    return (a < b) | (b != b) ? a : b;
}

/* piece fmax.cpu */
HST_INLINE TYPE hst_fmax_TYPE(TYPE a, TYPE b)
{
    return (a > b) | (b != b) ? a : b;
}

/* piece fmin.opencl */
/* OpenCL lets its own give NaN for a signalling NaN. NVIDIA's does not. */
HST_INLINE TYPE hst_fmin_TYPE(TYPE a, TYPE b)
{
#ifdef HST_NVIDIA
    return fmin(a, b);
#else
    return (a < b) | (b != b) ? a : b;
#endif
}

/* piece fmax.opencl */
HST_INLINE TYPE hst_fmax_TYPE(TYPE a, TYPE b)
{
#ifdef HST_NVIDIA
    return fmax(a, b);
#else
    return (a > b) | (b != b) ? a : b;
#endif
}

/* piece whole.cpu */
/* Where there is an instruction for it, gcc makes (float)(int)a into trunc(a), which may be -0. */
HST_INLINE TYPE hst_whole_TYPE(TYPE a)
{
#if defined(__clang__) || (defined(__x86_64__) && !defined(__SSE4_1__))
    return a;
#else
    return _Generic(a, float : truncf, double : trunc)(a) + 0;
#endif
}

/* piece isnormal.cuda */
HST_INLINE int hst_isnormal_TYPE(TYPE a)
{
    return isfinite(a) && fabs(a) >= (TYPE)(sizeof a == 4 ? 0x1p-126 : 0x1p-1022);
}

/* piece add_integer.cpu */
HST_INLINE void hst_add_integer_TYPE(TYPE *element, TYPE value)
{
    __atomic_fetch_add(element, value, __ATOMIC_RELAXED);
}

/* piece add_float.cpu */
HST_INLINE void hst_add_float_TYPE(TYPE *element, TYPE value)
{
    TYPE seen;
    TYPE sum;
    __atomic_load(element, &seen, __ATOMIC_RELAXED);
    do
        sum = seen + value;
    while (!__atomic_compare_exchange(element, &seen, &sum, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
}

/* piece add_integer.cuda */
HST_INLINE void hst_add_integer_TYPE(TYPE *element, TYPE value)
{
    if (sizeof value == 4)
        atomicAdd((unsigned *)element, (unsigned)value);
    else
        atomicAdd((unsigned long long *)element, (unsigned long long)value);
}

/* piece add_float.cuda */
HST_INLINE void hst_add_float_TYPE(TYPE *element, TYPE value)
{
    /* The hardware's addition of floats drops subnormal numbers, which a sum with a term this large
     * cannot show. */
    if (sizeof value == 8 || !(fabs(value) < 0x1p-100f)) {
        atomicAdd(element, value);
        return;
    }
    unsigned *word = (unsigned *)element;
    for (unsigned seen = *word, found;; seen = found) {
        found = atomicCAS(word, seen, __float_as_uint(__uint_as_float(seen) + (float)value));
        if (found == seen || value == 0)
            return;
    }
}

/* piece atomics.opencl */
#define hst_exchange_uint32_t atomic_cmpxchg
#define hst_increase_uint32_t atomic_add

/* piece long_atomics.opencl */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define hst_exchange_uint64_t atom_cmpxchg
#define hst_increase_uint64_t atom_add

/* piece add_integer.opencl */
HST_INLINE void hst_add_integer_TYPE(__global TYPE *element, TYPE value)
{
    hst_increase_UNSIGNED((volatile __global UNSIGNED *)element, (UNSIGNED)value);
}

/* piece add_float.opencl */
HST_INLINE void hst_add_float_TYPE(__global TYPE *element, TYPE value)
{
    volatile __global UNSIGNED *word = (volatile __global UNSIGNED *)element;
    for (UNSIGNED seen = *word, found;; seen = found) {
        union {
            UNSIGNED bits;
            TYPE value;
        } sum = {seen};
        sum.value += value;
        found = hst_exchange_UNSIGNED(word, seen, sum.bits);
        if (found == seen)
            return;
    }
}

/* piece add_short.cuda */
/* There is no atomic addition this narrow, so the word that holds the element is replaced. */
HST_INLINE void hst_add_short_TYPE(TYPE *element, TYPE value)
{
    const uint32_t before = (uint32_t)((size_t)element & 3);
    const uint32_t mask = (uint32_t)(UNSIGNED)-1 << 8 * before;
    uint32_t *word = (uint32_t *)((char *)element - before);
    for (uint32_t seen = *word, found;; seen = found) {
        const uint32_t sum = (seen & mask) + ((uint32_t)value << 8 * before);
        found = atomicCAS(word, seen, (seen & ~mask) | (sum & mask));
        if (found == seen)
            return;
    }
}

/* piece add_short.opencl */
/* There is no atomic addition this narrow, so the word that holds the element is replaced. */
HST_INLINE void hst_add_short_TYPE(__global TYPE *element, TYPE value)
{
    const uint32_t before = (uint32_t)((size_t)element & 3);
    const uint32_t mask = (uint32_t)(UNSIGNED)-1 << 8 * before;
    volatile __global uint32_t *word = (__global uint32_t *)((__global char *)element - before);
    for (uint32_t seen = *word, found;; seen = found) {
        const uint32_t sum = (seen & mask) + ((uint32_t)value << 8 * before);
        found = atomic_cmpxchg(word, seen, (seen & ~mask) | (sum & mask));
        if (found == seen)
            return;
    }
}

/* piece philox */
typedef struct hst_words {
    uint32_t a, b, c, d;
} hst_words;

/* Philox4x32-10, at the counter that <hurstle/stage.h> gives. */
HST_INLINE hst_words hst_philox(uint64_t seed, uint32_t stream, uint64_t index)
{
    hst_words in = {0x05000000u, stream, (uint32_t)index, (uint32_t)(index >> 32)};
    HST_UNROLL
    for (uint32_t pass = 0; pass < 10; pass++) {
        const uint64_t first = (uint64_t)0xD2511F53u * in.a;
        const uint64_t second = (uint64_t)0xCD9E8D57u * in.c;
        in.a = (uint32_t)(second >> 32) ^ in.b ^ ((uint32_t)seed + pass * 0x9E3779B9u);
        in.b = (uint32_t)second;
        in.c = (uint32_t)(first >> 32) ^ in.d ^ ((uint32_t)(seed >> 32) + pass * 0xBB67AE85u);
        in.d = (uint32_t)first;
    }
    return in;
}

/* piece uniform_float */
HST_INLINE float hst_uniform_float(uint64_t seed, uint32_t stream, uint64_t index)
{
    return ((float)(hst_philox(seed, stream, index).a >> 9) + 0.5f) * 0x1p-23f;
}

/* piece uniform_double */
HST_INLINE double hst_uniform_double(uint64_t seed, uint32_t stream, uint64_t index)
{
    return (hst_philox(seed, stream, index).a + 0.5) * 0x1p-32;
}

/* piece normal */
HST_INLINE TYPE hst_normal_TYPE(uint64_t seed, uint32_t stream, uint64_t index)
{
    const hst_words words = hst_philox(seed, stream, index);
    const double uniform = (words.c + 0.5) * 0x1p-32;
    return (TYPE)(sqrt(-2 * log(uniform)) * cos(6.283185307179586 * (words.d * 0x1p-32)));
}
