/* A helper is promised more than there is. */
/* clang-format off */
#include <hurstle/stage.h>

static float last(int m, const float row[m])
{
    return row[m - 1];
}

HST_STAGE void short_argument(int n, int m, const float x[n][m], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = last(n, x[i]); /* fails: extent */
}
