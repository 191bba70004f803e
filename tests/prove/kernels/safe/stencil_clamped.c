/* A five-point stencil whose border repeats. */
/* clang-format off */
#include <hurstle/stage.h>

static int clamp(int i, int n)
{
    return i < 0 ? 0 : i >= n ? n - 1 : i;
}

HST_STAGE void stencil_clamped(int h, int w, const float in[h][w], float out[h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++) {
            const float across = in[y][clamp(x - 1, w)] + in[y][clamp(x + 1, w)];
            out[y][x] = across + in[clamp(y - 1, h)][x] + in[clamp(y + 1, h)][x];
        }
}
