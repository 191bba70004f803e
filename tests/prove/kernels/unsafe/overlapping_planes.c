/* A 3-D index with the wrong plane size. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void overlapping_planes(int d, int h, int w, float out[d * h * w])
{
    HST_PARALLEL for (int z = 0; z < d; z++)
        HST_PARALLEL for (int y = 0; y < h; y++)
            HST_PARALLEL for (int x = 0; x < w; x++)
                out[(z + y) * w + x] = 1; /* fails: race */
}
