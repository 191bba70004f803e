/* A symmetric matrix, filled from its upper half. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void triangular_pairs(int n, const float x[n], float d[n * n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++) {
            d[i * n + j] = fabsf(x[i] - x[j]);
            d[j * n + i] = fabsf(x[i] - x[j]);
        }
}
