/* Linear interpolation at clamped positions. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void interpolate(int n, int m, const float at[n], const float x[m], float y[n])
{
    HST_REQUIRE(m >= 2 && m <= 1000000);
    HST_PARALLEL for (int i = 0; i < n; i++) {
        const float place = fminf(fmaxf(at[i], 0), (float)(m - 2));
        const int left = (int)floorf(place);
        y[i] = x[left] + (place - (float)left) * (x[left + 1] - x[left]);
    }
}
