/* A specification of what the iteration stored. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void read_back(int n, const int x[n], int y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        y[i] = x[i] % 10;
        if (y[i] < 0)
            y[i] += 10;
        HST_ASSERT(y[i] >= 0 && y[i] < 10);
    }
}
