/* A helper's two arrays are one. */
/* clang-format off */
#include <hurstle/stage.h>

static int second(int a[1], int b[1])
{
    a[0] = 1;
    b[0] = 0;
    return 10 / a[0]; /* fails: division */
}

HST_STAGE void aliased_helper(int n, int y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        int cell[1];
        y[i] = second(cell, cell);
    }
}
