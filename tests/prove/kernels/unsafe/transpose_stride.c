/* The wrong stride shows only where the matrix is not square. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void transpose_stride(int h, int w, const float in[h * w], float out[w * h])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++)
            out[x * w + y] = in[y * w + x]; /* fails: index */
}
