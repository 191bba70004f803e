/* A histogram of floats. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void scatter_add(int n, const float x[n], int count[10])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        if (x[i] >= 0 && x[i] <= 1)
            HST_ADD(count[(int)(x[i] * 9)], 1);
}
