/* A sparse matrix times a vector, trusting nothing in the data. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void sparse_rows(int n, int m, const int start[n + 1], const int column[m], const float x[n], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int j = start[i] < 0 ? 0 : start[i]; j < start[i + 1] && j < m; j++)
            if ((unsigned)column[j] < (unsigned)n)
                sum += x[column[j]];
        y[i] = sum;
    }
}
