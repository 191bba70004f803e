/* Blocks of a size that is an argument, with a short last one. */
/* clang-format off */
#include <hurstle/stage.h>

HST_STAGE void tiles(int n, int size, const float x[n], float y[n])
{
    HST_REQUIRE(size > 0 && size < 1000 && n < 1000000);
    HST_PARALLEL for (int tile = 0; tile < (n + size - 1) / size; tile++) {
        float sum = 0;
        for (int j = 0; j < size; j++) {
            if (tile * size + j >= n)
                break;
            sum += x[tile * size + j];
            y[tile * size + j] = sum;
        }
    }
}
