/* The key may be above every value. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void search_past_end(int n, int m, const int key[n], const int sorted[m], int y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        int j = 0;
        while (j < m && sorted[j] < key[i])
            j++;
        y[i] = sorted[j]; /* fails: index */
    }
}
