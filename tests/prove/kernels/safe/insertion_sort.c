/* Each row, in place. */
/* clang-format off */
#include <hurstle/stage.h>

static void sort(int m, int row[m])
{
    for (int j = 1; j < m; j++) {
        const int held = row[j];
        int k = j;
        while (k > 0 && row[k - 1] > held) {
            row[k] = row[k - 1];
            k--;
        }
        row[k] = held;
    }
}

HST_STAGE void insertion_sort(int n, int m, int x[n][m])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        sort(m, x[i]);
}
