/* A cyclic shift, which is a permutation. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void rotate(int n, int by, const float x[n], float y[n])
{
    HST_REQUIRE(by >= 0 && by < n && n < 1000000);
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[(i + by) % n] = x[i];
}
