/* Davies-Harte fGn as it is usually first written: a cuRAND state set up for every element, a plan
 * and an allocation for every call, and the imaginary half thrown away. */
#include "rival.cuh"

#include <curand_kernel.h>

static __global__ void draw(float2 *noise, const float *amplitudes, int64_t size, int64_t count)
{
    int64_t index = blockIdx.x * int64_t{THREADS} + threadIdx.x;
    if (index >= count)
        return;
    int64_t path = index / size;
    int64_t frequency = index % size;
    curandState state;
    curand_init(path + 1, frequency, 0, &state);
    float2 normals = curand_normal2(&state);
    float amplitude = amplitudes[frequency];
    noise[index] = make_float2(amplitude * normals.x, amplitude * normals.y);
}

static __global__ void keep_real(const float2 *values, int64_t size, int64_t steps, float *out,
                                 int64_t count)
{
    int64_t index = blockIdx.x * int64_t{THREADS} + threadIdx.x;
    if (index < count)
        out[index] = values[index / steps * size + index % steps].x;
}

const char *rival_naive_run(const float *amplitudes, int64_t size, int64_t steps, float *out,
                            int64_t paths)
{
    transforms work;
    if (const char *message = work.create(size, paths))
        return message;
    draw<<<blocks_for(paths * size), THREADS>>>(work.values, amplitudes, size, paths * size);
    TRY(cufftExecC2C(work.plan, work.values, work.values, CUFFT_FORWARD));
    keep_real<<<blocks_for(paths * steps), THREADS>>>(work.values, size, steps, out, paths * steps);
    return finish();
}
