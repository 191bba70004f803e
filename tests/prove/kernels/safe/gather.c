/* A gather that tests its indices. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void gather(int n, int m, const int index[n], const float x[m], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        if (index[i] < 0 || index[i] >= m)
            continue;
        y[i] = x[index[i]];
    }
}
