/* A float that is compared with a size, which may round. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void float_bins(int n, int bins, const float x[n], int count[bins])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        if (x[i] >= 0 && x[i] < (float)bins)
            HST_ADD(count[(int)x[i]], 1);
}
