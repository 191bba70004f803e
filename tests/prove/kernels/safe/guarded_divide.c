/* Both ways in which a division can fail are tested. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void guarded_divide(int n, const int a[n], const int b[n], int y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[i] = b[i] == 0 || b[i] == -1 ? 0 : a[i] / b[i];
}
