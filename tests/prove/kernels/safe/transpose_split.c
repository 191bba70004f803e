/* A transpose that splits one counter. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void transpose_split(int h, int w, const float in[h][w], float out[w][h])
{
    HST_REQUIRE(h <= 30000 && w <= 30000);
    HST_PARALLEL for (int i = 0; i < h * w; i++)
        out[i % w][i / w] = in[i / w][i % w];
}
