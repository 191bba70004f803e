/* The leading 128 bits of the powers of ten that a double's range needs. */
#ifndef HST_BASE_POWERS_H
#define HST_BASE_POWERS_H

#include <stdint.h>

typedef unsigned __int128 uint128;

enum { HST_POWER_LIMIT = 330 };

/* significand 2^exponent <= 10^k < (significand + 1) 2^exponent, with the top bit set. */
typedef struct power {
    uint128 significand;
    int exponent;
} power;

/* For |k| <= HST_POWER_LIMIT. Thread-safe. */
const power *hst_power_of_ten(int k);

/* The top 128 of the product's 192 bits. */
static inline uint128 multiply_high(uint128 a, uint64_t b)
{
    return (a >> 64) * b + (((uint128)(uint64_t)a * b) >> 64);
}

#endif
