/* Each iteration swaps its row's part below the diagonal. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void transpose_in_place(int n, float a[n][n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        for (int j = 0; j < i; j++) {
            const float held = a[i][j];
            a[i][j] = a[j][i];
            a[j][i] = held;
        }
}
