/* A lower triangle, stored row after row. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void triangular_packed(int n, const float a[n][n], float packed[n * (n + 1) / 2])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            packed[i * (i + 1) / 2 + j] = a[i][j];
}
