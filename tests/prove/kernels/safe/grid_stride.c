/* Each worker takes every so-many-th element. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void grid_stride(int n, int workers, float x[n])
{
    HST_REQUIRE(workers > 0 && workers < 1000 && n < 1000000);
    HST_PARALLEL for (int t = 0; t < workers; t++)
        for (int i = t; i < n; i += workers)
            x[i] *= 2;
}
