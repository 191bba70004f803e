/* The table is worked out at first use, in exact integers: 10^k 2^s, for a shift s that leaves more
 * than 128 bits at every k. Dividing by ten again and again loses nothing, because the floor of a
 * floor's quotient is the floor of the whole quotient. */
#include "base/powers.h"

#include <pthread.h>

enum { LIMBS = 42, LEADING_LIMBS = 4 };

typedef struct long_integer {
    uint32_t limbs[LIMBS]; /* least first */
    int shift;
} long_integer;

static power table[2 * HST_POWER_LIMIT + 1];

static power leading_bits(const long_integer *number)
{
    int top = LIMBS - 1;
    while (top > LEADING_LIMBS && number->limbs[top] == 0)
        top--;
    uint128 bits = 0;
    for (int i = 0; i < LEADING_LIMBS; i++)
        bits = bits << 32 | number->limbs[top - i];
    int zeros = __builtin_clz(number->limbs[top]);
    bits = bits << zeros | (uint64_t)number->limbs[top - LEADING_LIMBS] >> (32 - zeros);
    return (power){bits, 32 * (top + 1 - LEADING_LIMBS) - zeros - number->shift};
}

static void multiply_by_ten(long_integer *number)
{
    uint64_t carry = 0;
    for (int i = 0; i < LIMBS; i++) {
        carry += 10 * (uint64_t)number->limbs[i];
        number->limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
}

static void divide_by_ten(long_integer *number)
{
    uint64_t remainder = 0;
    for (int i = LIMBS - 1; i >= 0; i--) {
        remainder = remainder << 32 | number->limbs[i];
        number->limbs[i] = (uint32_t)(remainder / 10);
        remainder %= 10;
    }
}

static void fill_table(void)
{
    long_integer rising = {.limbs[LEADING_LIMBS] = 1, .shift = 32 * LEADING_LIMBS};
    long_integer falling = {.limbs[LIMBS - 1] = 1, .shift = 32 * (LIMBS - 1)};
    for (int k = 0; k <= HST_POWER_LIMIT; k++) {
        table[HST_POWER_LIMIT + k] = leading_bits(&rising);
        table[HST_POWER_LIMIT - k] = leading_bits(&falling);
        multiply_by_ten(&rising);
        divide_by_ten(&falling);
    }
}

const power *hst_power_of_ten(int k)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return &table[HST_POWER_LIMIT + k];
}
