/* A negative index passes the test. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void gather_half_tested(int n, int m, const int index[n], const float x[m], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        if (index[i] < m)
            y[i] = x[index[i]]; /* fails: index */
}
