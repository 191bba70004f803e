/* A seven-point stencil with flat indices. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void stencil_3d(int d, int h, int w, const float in[d * h * w], float out[d * h * w])
{
    HST_REQUIRE(d > 0 && h > 0 && w > 0);
    HST_PARALLEL for (int z = 1; z < d - 1; z++)
        HST_PARALLEL for (int y = 1; y < h - 1; y++)
            HST_PARALLEL for (int x = 1; x < w - 1; x++) {
                const int at = (z * h + y) * w + x;
                const float plane = in[at - 1] + in[at + 1] + in[at - w] + in[at + w];
                out[at] = plane + in[at - h * w] + in[at + h * w];
            }
}
