/* An integer sum whose length is an argument. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void box_sum(int n, int k, const uint8_t x[n + k], int y[n])
{
    HST_REQUIRE(k >= 0 && k <= 8000000);
    HST_PARALLEL for (int i = 0; i < n; i++) {
        int sum = 0;
        for (int j = 0; j < k; j++)
            sum += x[i + j];
        y[i] = sum;
    }
}
