/* The Game of Life on a torus, by remainders. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void stencil_periodic(int h, int w, const uint8_t in[h][w], uint8_t out[h][w])
{
    HST_REQUIRE(h <= 1000000 && w <= 1000000);
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++) {
            int count = 0;
            for (int dy = -1; dy <= 1; dy++)
                for (int dx = -1; dx <= 1; dx++)
                    count += in[(y + dy + h) % h][(x + dx + w) % w];
            out[y][x] = count == 3 || (count == 4 && in[y][x]);
        }
}
