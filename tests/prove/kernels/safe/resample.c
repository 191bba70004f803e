/* A bootstrap draw. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void resample(int n, uint64_t seed, const double x[n], double y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = x[(int)(hst_uniform(seed, 0, i) * n)];
}
