/* A later nest must not assume the first contents. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void changed_output(int n, int x[n], int y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        x[i] = i == 0;
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = 10 / x[n - 1 - i]; /* fails: division */
}
