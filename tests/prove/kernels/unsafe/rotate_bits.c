/* A rotation by 0 shifts by 32. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void rotate_bits(int n, const uint32_t x[n], uint32_t y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = x[i] << (i & 31) | x[i] >> (32 - (i & 31)); /* fails: shift */
}
