/* A user's stage for the example: the root mean square of each block of 16 values. */
/* clang-format off */
#include <hurstle/stage.h>

enum { BLOCK = 16 };

HST_STAGE void volatility(int paths, int n, const float x[paths][n], float out[paths][n / BLOCK])
{
    HST_PARALLEL for (int path = 0; path < paths; path++)
        HST_PARALLEL for (int i = 0; i < n / BLOCK; i++) {
            float sum = 0;
            for (int j = 0; j < BLOCK; j++)
                sum += x[path][BLOCK * i + j] * x[path][BLOCK * i + j];
            out[path][i] = sqrtf(sum / BLOCK);
        }
}
