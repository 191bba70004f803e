/* A transpose with flat indices. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void transpose(int h, int w, const float in[h * w], float out[w * h])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++)
            out[x * h + y] = in[y * w + x];
}
