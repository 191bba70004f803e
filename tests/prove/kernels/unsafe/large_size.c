/* Fails only for sizes near the greatest int. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void large_size(int n, const uint8_t x[n], uint8_t y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = x[(i + 1000) % n]; /* fails: overflow */
}
