#include <hurstle/stage.h>

/* A row of `keys` is a seed, a stream and an index. */
HST_STAGE void draws(int n, const uint64_t keys[n][3], double out[n][4])
{
    HST_PARALLEL for (int i = 0; i < n; i++)
    {
        out[i][0] = hst_uniform(keys[i][0], (uint32_t)keys[i][1], keys[i][2]);
        out[i][1] = hst_uniformf(keys[i][0], (uint32_t)keys[i][1], keys[i][2]);
        out[i][2] = hst_normal(keys[i][0], (uint32_t)keys[i][1], keys[i][2]);
        out[i][3] = hst_normalf(keys[i][0], (uint32_t)keys[i][1], keys[i][2]);
    }
}
