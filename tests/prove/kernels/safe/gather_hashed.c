/* An index from unsigned arithmetic that wraps. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void gather_hashed(int n, int m, const uint32_t key[n], const float x[m], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        uint32_t hash = key[i] * 2654435761u;
        hash ^= hash >> 15;
        y[i] = x[hash % (uint32_t)m] + x[hash & (uint32_t)(m - 1)];
    }
}
