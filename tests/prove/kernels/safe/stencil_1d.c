/* A three-point stencil over the interior. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void stencil_1d(int n, const float x[n], float y[n])
{
    HST_PARALLEL for (int i = 1; i < n - 1; i++)
        y[i] = x[i - 1] - 2 * x[i] + x[i + 1];
}
