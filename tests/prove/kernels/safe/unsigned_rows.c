/* Flat indices in size_t. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void unsigned_rows(size_t h, size_t w, const float in[h * w], float out[h * w])
{
    HST_REQUIRE(h <= 1000000 && w <= 1000000);
    HST_PARALLEL for (size_t y = 0; y < h; y++)
        for (size_t x = w; x > 0; x--)
            out[y * w + x - 1] = in[y * w + (w - x)];
}
