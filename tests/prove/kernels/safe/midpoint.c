/* A mean that cannot wrap, by bitwise operations. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void midpoint(int n, const uint32_t a[n], const uint32_t b[n], uint32_t y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        const uint32_t middle = (a[i] & b[i]) + ((a[i] ^ b[i]) >> 1);
        HST_ASSERT(middle == ((uint64_t)a[i] + b[i]) / 2);
        y[i] = middle;
    }
}
