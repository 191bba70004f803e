/* A square filter of any radius, on a padded image. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void convolve(int h, int w, int k, const float in[h + k][w + k], const float weight[k][k], float out[h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++) {
            float sum = 0;
            for (int i = 0; i < k; i++)
                for (int j = 0; j < k; j++)
                    sum += weight[i][j] * in[y + i][x + j];
            out[y][x] = sum;
        }
}
