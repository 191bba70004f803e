/* Weighted floats that fit a byte. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void luma(int n, const uint8_t rgb[3 * n], uint8_t y[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        const float red = 0.299f * (float)rgb[3 * i];
        const float rest = 0.587f * (float)rgb[3 * i + 1] + 0.114f * (float)rgb[3 * i + 2];
        y[i] = (uint8_t)roundf(red + rest);
    }
}
