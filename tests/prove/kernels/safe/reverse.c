/* A reversal in place. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void reverse(int n, int x[n])
{
    HST_PARALLEL for (int i = 0; i < n / 2; i++) {
        const int held = x[i];
        x[i] = x[n - 1 - i];
        x[n - 1 - i] = held;
    }
}
