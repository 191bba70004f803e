/* Davies-Harte fGn as fast as it goes around cuFFT: one kernel draws scaled normals from Philox in
 * 16-byte stores, a kept plan transforms them in place, and one kernel writes a path from each half
 * of the result. */
#include "rival.cuh"

#include <curand_kernel.h>
#include <new>

struct rival_tuned {
    transforms work;
    const float *amplitudes;
    int64_t size;
    int64_t steps;
    int64_t batch;
};

static __device__ float2 box_muller(uint32_t radial, uint32_t angular, float amplitude)
{
    float uniform = fmaf(static_cast<float>(radial), 0x1p-32F, 0x1p-33F);
    float angle = static_cast<float>(static_cast<int32_t>(angular)) * (3.14159265F * 0x1p-31F);
    /* The fast logarithm can come out just above zero next to 1. */
    float radius = amplitude * sqrtf(fabsf(2 * __logf(uniform)));
    return make_float2(radius * __cosf(angle), radius * __sinf(angle));
}

/* A thread draws two neighbouring frequencies. */
static __global__ void draw(float4 *__restrict__ noise, const float2 *__restrict__ amplitudes,
                            uint32_t mask, uint32_t batch, uint32_t count)
{
    uint32_t index = blockIdx.x * THREADS + threadIdx.x;
    if (index >= count)
        return;
    float2 amplitude = amplitudes[index & mask];
    uint4 bits = curand_Philox4x32_10(make_uint4(index, batch, 0, 0), make_uint2(1, 0));
    float2 even = box_muller(bits.x, bits.y, amplitude.x);
    float2 odd = box_muller(bits.z, bits.w, amplitude.y);
    noise[index] = make_float4(even.x, even.y, odd.x, odd.y);
}

/* A thread moves two neighbouring steps of both paths; 2^shift threads share a transform. */
static __global__ void split(const float4 *__restrict__ values, float2 *__restrict__ out, int shift,
                             uint32_t half_steps, uint32_t count)
{
    uint32_t index = blockIdx.x * THREADS + threadIdx.x;
    size_t pair = index >> shift;
    uint32_t column = index & ((1U << shift) - 1);
    if (index >= count || column >= half_steps)
        return;
    float4 both = values[(pair << (shift + 1)) + column];
    float2 *first = out + 2 * pair * half_steps + column;
    first[0] = make_float2(both.x, both.z);
    first[half_steps] = make_float2(both.y, both.w);
}

const char *rival_tuned_create(const float *amplitudes, int64_t size, int64_t steps, int64_t batch,
                               rival_tuned **tuned)
{
    *tuned = nullptr;
    if (steps % 2 != 0 || size < 2 * steps || (size & (size - 1)) != 0)
        return "the steps must be even, and the size a power of two at least twice as large";
    if (size * batch > INT32_MAX)
        return "a batch must have fewer than 2^31 values";
    *tuned = new (std::nothrow) rival_tuned{{}, amplitudes, size, steps, batch};
    if (!*tuned)
        return "out of host memory";
    return (*tuned)->work.create(size, batch);
}

const char *rival_tuned_run(rival_tuned *tuned, float *out, int64_t batches)
{
    float2 *values = tuned->work.values;
    auto *wide = reinterpret_cast<float4 *>(values);
    const auto *amplitudes = reinterpret_cast<const float2 *>(tuned->amplitudes);
    auto draws = static_cast<uint32_t>(tuned->batch * tuned->size / 2);
    auto mask = static_cast<uint32_t>(tuned->size / 2 - 1);
    auto half_steps = static_cast<uint32_t>(tuned->steps / 2);
    int shift = __builtin_ctzll(tuned->size / 4);

    for (uint32_t batch = 0; batch < batches; batch++) {
        auto *paths = reinterpret_cast<float2 *>(out + batch * tuned->batch * 2 * tuned->steps);
        draw<<<blocks_for(draws), THREADS>>>(wide, amplitudes, mask, batch, draws);
        TRY(cufftExecC2C(tuned->work.plan, values, values, CUFFT_FORWARD));
        split<<<blocks_for(draws / 2), THREADS>>>(wide, paths, shift, half_steps, draws / 2);
    }
    return finish();
}

const char *rival_tuned_free(rival_tuned *tuned)
{
    delete tuned;
    return nullptr;
}

const char *rival_version()
{
    static char text[32];
    int version = 0;
    TRY(cufftGetVersion(&version));
    snprintf(text, sizeof text, "%d.%d.%d", version / 1000, version / 100 % 10, version % 100);
    return text;
}
