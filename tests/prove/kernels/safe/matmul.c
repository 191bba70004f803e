/* A product of matrices, with flat indices. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void matmul(int m, int n, int k, const float a[m * k], const float b[k * n], float c[m * n])
{
    HST_PARALLEL for (int i = 0; i < m; i++)
        HST_PARALLEL for (int j = 0; j < n; j++) {
            c[i * n + j] = 0;
            for (int p = 0; p < k; p++)
                c[i * n + j] += a[i * k + p] * b[p * n + j];
        }
}
