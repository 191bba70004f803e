/* The least int divided by -1. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void least_quotient(int n, const int a[n], const int b[n], int y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = b[i] == 0 ? 0 : a[i] % b[i]; /* fails: overflow */
}
