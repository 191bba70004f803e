/* One iteration reads what others add to. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void atomic_and_plain(int n, int total[1], int y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        HST_ADD(total[0], 1); /* fails: race */
        if (i == 0)
            y[i] = total[0];
    }
}
