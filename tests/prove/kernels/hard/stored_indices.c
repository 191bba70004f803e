/* Safe, because of what an earlier nest wrote to every element. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void stored_indices(int n, const float x[n], int index[n], float y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        index[i] = n - 1 - i;
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = x[index[i]];
}
