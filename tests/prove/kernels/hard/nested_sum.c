/* Safe, because the sum is bounded by the product of two loops' lengths. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void nested_sum(int n, int k, const uint8_t x[n][k][k], int y[n])
{
    HST_REQUIRE(k <= 31);
    HST_PARALLEL for (int i = 0; i < n; i++) {
        int sum = 0;
        for (int a = 0; a < k; a++)
            for (int b = 0; b < k; b++)
                sum += x[i][a][b];
        y[i] = sum;
    }
}
