/* Local arrays so large that those of a whole block would not fit on a stack. */
/* clang-format off */
#include <hurstle/stage.h>

enum { SLOTS = 1 << 14 };

HST_STAGE void in_a_loop(int n, const uint32_t in[n], uint64_t out[n])
{
    HST_PARALLEL for (int i = 0; i < n; i++) {
        uint64_t seen[2 * SLOTS] = {0};
        seen[in[i] % (2 * SLOTS)] = in[i];
        out[i] = seen[in[i] / 2 * 2 % (2 * SLOTS)];
    }
}

static uint64_t multiple(uint32_t of)
{
    uint64_t table[SLOTS];
    for (uint32_t k = 0; k < SLOTS; k++)
        table[k] = (uint64_t)k * of;
    return table[of % SLOTS];
}

HST_STAGE void in_a_helper(int h, int w, const uint32_t in[h][w], uint64_t out[h][w])
{
    HST_PARALLEL for (int y = 0; y < h; y++)
        HST_PARALLEL for (int x = 0; x < w; x++)
            out[y][x] = multiple(in[y][x]) + multiple(~in[y][x]);
}
