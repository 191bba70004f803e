/* The last pixel has no right neighbour. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void stencil_edge(int h, int w, const float in[h * w], float out[h * w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++)
            out[y * w + x] = in[y * w + x + 1]; /* fails: index */
}
