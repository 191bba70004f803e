/* Streaming by pushes, where the data decide which cell is written. */
/* clang-format off */
#include <hurstle/stage.h>

static const int dx[3] = {0, 1, -1};
static const int opposite[3] = {0, 2, 1};

HST_STAGE void bounce_back(int w, const uint8_t solid[w], const float in[3][w], float out[3][w])
{
    HST_PARALLEL for (int x = 1; x < w - 1; x++) {
        if (solid[x])
            continue;
        for (int q = 0; q < 3; q++) {
            if (solid[x + dx[q]])
                out[opposite[q]][x] = in[q][x];
            else
                out[q][x + dx[q]] = in[q][x];
        }
    }
}
