/* An index that follows the counter. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void argmax(int n, int m, const float x[n][m], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        int best = 0;
        for (int j = 1; j < m; j++)
            if (x[i][j] > x[i][best])
                best = j;
        y[i] = x[i][best];
    }
}
