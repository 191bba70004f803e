/* Neighbours are read while they are written. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void stencil_in_place(int n, float x[n])
{
    HST_PARALLEL for (int i = 1; i < n - 1; i++)
        x[i] = (x[i - 1] + x[i + 1]) / 2; /* fails: race */
}
