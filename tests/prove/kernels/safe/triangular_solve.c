/* Forward substitution for each of many right-hand sides. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void triangular_solve(int n, int m, const double a[m][m], double x[n][m])
{
    HST_PARALLEL for (int r = 0; r < n; r++)
        for (int i = 0; i < m; i++) {
            for (int j = 0; j < i; j++)
                x[r][i] -= a[i][j] * x[r][j];
            x[r][i] /= a[i][i];
        }
}
