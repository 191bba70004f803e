/* A clamp at the end of a long computation. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void long_clamp(int n, const float x[n], uint8_t y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        float s = x[i];
        for (int j = 0; j < 100; j++)
            s = s * s * 0.5f + 0.1f;
        y[i] = (uint8_t)fminf(fmaxf(s, 0), 255);
    }
}
