/* Both halves write both halves. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void triangle_mirror(int n, const float x[n], float d[n][n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            d[j][i - j > 1 ? i - 1 : i] = x[j]; /* fails: race */
}
