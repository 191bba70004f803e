/* An offset that grows by a row each round. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void running_offset(int h, int w, const float x[h * w], float y[w])
{
    HST_REQUIRE(h <= 1000 && w <= 1000);
    HST_PARALLEL for (int i = 0; i < w; i++) {
        int offset = i;
        for (int j = 0; j < h; j++) {
            y[i] += x[offset];
            offset += w;
        }
    }
}
