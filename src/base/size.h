/* Arithmetic on sizes, which are signed and 64 bits wide. */
#ifndef HST_BASE_SIZE_H
#define HST_BASE_SIZE_H

#include <stdbool.h>
#include <stdint.h>

#define HST_COUNT(list) (sizeof(list) / sizeof((list)[0]))

/* Both are false on overflow. */
static inline bool hst_checked_multiply(int64_t a, int64_t b, int64_t *product)
{
    return !__builtin_mul_overflow(a, b, product);
}

static inline bool hst_checked_add(int64_t a, int64_t b, int64_t *sum)
{
    return !__builtin_add_overflow(a, b, sum);
}

static inline int64_t hst_min(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t hst_max(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* For value >= 0 and divisor > 0. */
static inline int64_t hst_divide_up(int64_t value, int64_t divisor)
{
    return value / divisor + (value % divisor != 0);
}

static inline int64_t hst_round_up(int64_t value, int64_t multiple)
{
    return hst_divide_up(value, multiple) * multiple;
}

/* The least k with 2^k >= value. */
static inline int hst_log2_up(int64_t value)
{
    return value <= 1 ? 0 : 64 - __builtin_clzll((uint64_t)value - 1);
}

static inline int64_t hst_power_of_two(int exponent)
{
    return INT64_C(1) << exponent;
}

#endif
