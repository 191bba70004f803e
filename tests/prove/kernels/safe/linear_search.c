/* A helper that returns from inside its loop. */
/* clang-format off */
#include <hurstle/stage.h>

static int find(int m, const int row[m], int key)
{
    for (int j = 0; j < m; j++)
        if (row[j] == key)
            return j;
    return -1;
}

HST_STAGE void linear_search(int n, int m, int key, const int x[n][m], int y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        const int at = find(m, x[i], key);
        if (at >= 0) {
            HST_ASSERT(x[i][at] == key);
            y[i] = at;
        }
    }
}
