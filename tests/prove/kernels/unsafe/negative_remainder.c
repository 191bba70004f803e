/* C's remainder has the dividend's sign. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void negative_remainder(int n, const float x[n], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = x[(i - 1) % n]; /* fails: index */
}
