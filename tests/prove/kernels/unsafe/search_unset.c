/* Nothing may be found. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void search_unset(int n, int m, const int x[n][m], int y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        int found;
        for (int j = 0; j < m; j++)
            if (x[i][j] == 7) {
                found = j;
                break;
            }
        y[i] = found; /* fails: unset */
    }
}
