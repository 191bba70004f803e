/* The test of the lower bound is always true. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void unsigned_wrap(unsigned n, const float x[n], float y[n])
{
    HST_PARALLEL for (unsigned i = 0; i < n; i++)
        if (i - 1 + 1 < n)
            y[i] = x[i - 1]; /* fails: index */
}
