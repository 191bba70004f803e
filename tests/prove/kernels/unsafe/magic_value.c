/* One value in four billion fails. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void magic_value(int n, const uint32_t x[n], uint32_t y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = 1000 / (x[i] * 3 ^ 0xdeadbeef); /* fails: division */
}
