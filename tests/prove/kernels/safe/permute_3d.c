/* Channels first to channels last, with flat indices. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void permute_3d(int c, int h, int w, const float in[c * h * w], float out[h * w * c])
{
    HST_PARALLEL for (int k = 0; k < c; k++)
        HST_PARALLEL for (int y = 0; y < h; y++)
            HST_PARALLEL for (int x = 0; x < w; x++)
                out[(y * w + x) * c + k] = in[k * h * w + y * w + x];
}
