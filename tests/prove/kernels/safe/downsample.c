/* Means of two by two pixels, with flat indices. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void downsample(int h, int w, const uint8_t in[h * w], uint8_t out[(h / 2) * (w / 2)])
{
    HST_REQUIRE(h > 0 && w > 0);
    HST_PARALLEL for (int y = 0; y < h / 2; y++)
        HST_PARALLEL for (int x = 0; x < w / 2; x++) {
            const int top = in[2 * y * w + 2 * x] + in[2 * y * w + 2 * x + 1];
            const int bottom = in[(2 * y + 1) * w + 2 * x] + in[(2 * y + 1) * w + 2 * x + 1];
            out[y * (w / 2) + x] = (uint8_t)((top + bottom) >> 2);
        }
}
