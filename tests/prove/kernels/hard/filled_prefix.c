/* Safe, because a loop of unknown length sets each element that is read. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void filled_prefix(int n, int k, const float x[n][k], float y[n])
{
    HST_REQUIRE(k <= 8);
    HST_PARALLEL for (int i = 0; i < n; i++) {
        float held[8];
        for (int j = 0; j < k; j++)
            held[j] = x[i][j];
        y[i] = held[k / 2];
    }
}
