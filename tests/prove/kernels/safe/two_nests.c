/* The second nest reads all that the first wrote. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void two_nests(int n, const float x[n], float squares[n], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        squares[i] = x[i] * x[i];
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = squares[n - 1 - i] + squares[i];
}
