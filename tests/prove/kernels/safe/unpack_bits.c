/* Shifts by a count from the counter. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void unpack_bits(int n, const uint32_t words[(n + 31) / 32], uint8_t bits[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        bits[i] = (words[i >> 5] >> (i & 31)) & 1;
}
