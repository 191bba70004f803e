/* A second index that never passes the first. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void compact(int n, int m, const float x[n][m], float y[n][m])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        int kept = 0;
        for (int j = 0; j < m; j++) {
            if (x[i][j] <= 0)
                continue;
            y[i][kept] = x[i][j];
            kept++;
        }
    }
}
