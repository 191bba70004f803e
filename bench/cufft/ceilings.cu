/* The fastest that the card writes and copies. */
#include "rival.cuh"

static __global__ void fill(uint4 *out, uint32_t value, int64_t count)
{
    int64_t index = blockIdx.x * int64_t{THREADS} + threadIdx.x;
    if (index < count)
        out[index] = make_uint4(value, value, value, value);
}

const char *rival_fill(void *out, uint32_t value, int64_t count)
{
    fill<<<blocks_for(count / 4), THREADS>>>(static_cast<uint4 *>(out), value, count / 4);
    return finish();
}

const char *rival_copy(void *out, const void *in, int64_t bytes)
{
    TRY(cudaMemcpyAsync(out, in, bytes, cudaMemcpyDefault));
    return finish();
}
