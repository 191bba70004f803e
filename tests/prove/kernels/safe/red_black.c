/* Half a sweep of Gauss-Seidel, in place. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void red_black(int n, float x[n])
{
    HST_REQUIRE(n < 1000000);
    HST_PARALLEL for (int i = 1; i < n - 1; i += 2)
        x[i] = (x[i - 1] + x[i + 1]) / 2;
}
