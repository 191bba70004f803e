/* The Sobel edge detector, in two stages. */
/* clang-format off */
#include <hurstle/stage.h>

/* ITU-R BT.601 luma, with its weights in 256ths. */
HST_STAGE void grey(int h, int w, const uint8_t rgb[h][w][3], uint8_t luma[h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++)
            luma[y][x] = (uint8_t)((77 * rgb[y][x][0] + 150 * rgb[y][x][1] + 29 * rgb[y][x][2] + 128) / 256);
}

/* The length of the gradient, rounded down and capped at 255. The border's pixels repeat. */
HST_STAGE void edges(int h, int w, const uint8_t in[h][w], uint8_t out[h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++) {
            const int up = y > 0 ? y - 1 : y;
            const int down = y < h - 1 ? y + 1 : y;
            const int left = x > 0 ? x - 1 : x;
            const int right = x < w - 1 ? x + 1 : x;
            const int gx = in[up][right] + 2 * in[y][right] + in[down][right]
                         - in[up][left] - 2 * in[y][left] - in[down][left];
            const int gy = in[down][left] + 2 * in[down][x] + in[down][right]
                         - in[up][left] - 2 * in[up][x] - in[up][right];
            out[y][x] = (uint8_t)fminf(sqrtf((float)(gx * gx + gy * gy)), 255);
        }
}
