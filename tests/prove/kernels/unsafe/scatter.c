/* Two indices may be equal. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void scatter(int n, const uint8_t index[n], float y[256])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
        y[index[i]] += 1; /* fails: race */
}
