/* A cell a thread, with aligned stores and 32-bit indices. Opposite directions share the even part
 * of their equilibrium. */
#include "version.h"

#include <utility>

constexpr int THREADS = 256;

__global__ void __launch_bounds__(THREADS)
    advance(int h, int w, float omega, float force, const uint8_t *__restrict__ solid,
            const float *__restrict__ in, float *__restrict__ out)
{
    unsigned x = blockIdx.x * THREADS + threadIdx.x, y = blockIdx.y, n = h * w;
    unsigned left = (x > 0 ? x : w) - 1, right = x < w - 1 ? x + 1 : 0;
    unsigned row = y * w, up = (y > 0 ? row : n) - w, down = y < h - 1 ? row + w : 0;
    float f0 = in[row + x], f1 = in[n + row + left], f2 = in[2 * n + up + x];
    float f3 = in[3 * n + row + right], f4 = in[4 * n + down + x], f5 = in[5 * n + up + left];
    float f6 = in[6 * n + up + right], f7 = in[7 * n + down + right], f8 = in[8 * n + down + left];
    bool is_solid = solid[row + x];
    float excess = f0 + f1 + f2 + f3 + f4 + f5 + f6 + f7 + f8, density = 1 + excess;
    float ux = (f1 - f3 + f5 - f7 + f8 - f6) / density,
          uy = (f2 - f4 + f5 - f7 + f6 - f8) / density;
    float rest = excess - 1.5f * density * (ux * ux + uy * uy);
    auto relax_pair = [&](float weight, float cx, float along, float ahead, float behind, int q,
                          int opposite) {
        float even = omega * weight * (rest + 4.5f * density * along * along);
        float odd = 3 * weight * (omega * density * along + cx * force);
        out[q * n + row + x] = is_solid ? behind : (1 - omega) * ahead + even + odd;
        out[opposite * n + row + x] = is_solid ? ahead : (1 - omega) * behind + even - odd;
    };
    out[row + x] = is_solid ? f0 : (1 - omega) * f0 + omega * (4.0f / 9) * rest;
    relax_pair(1.0f / 9, 1, ux, f1, f3, 1, 3);
    relax_pair(1.0f / 9, 0, uy, f2, f4, 2, 4);
    relax_pair(1.0f / 36, 1, ux + uy, f5, f7, 5, 7);
    relax_pair(1.0f / 36, 1, ux - uy, f8, f6, 8, 6);
}

static job task;
static size_t cells;
static uint8_t *solid;
static float *now, *next;

static void open_version(const job *given)
{
    task = *given;
    cells = size_t(task.height) * task.width;
    MUST(cudaMalloc(&solid, cells));
    MUST(cudaMalloc(&now, 36 * cells));
    MUST(cudaMalloc(&next, 36 * cells));
    MUST(cudaMemcpy(solid, task.solid, cells, cudaMemcpyHostToDevice));
    MUST(cudaMemcpy(now, task.input, 36 * cells, cudaMemcpyHostToDevice));
}

static void run(int times)
{
    for (int i = 0; i < times; i++, std::swap(now, next))
        advance<<<dim3(task.width / THREADS, task.height), THREADS>>>(
            task.height, task.width, task.omega, task.force, solid, now, next);
    MUST(cudaGetLastError());
    MUST(cudaDeviceSynchronize());
}

static void close_version(void *result)
{
    MUST(cudaMemcpy(result, now, 36 * cells, cudaMemcpyDeviceToHost));
    MUST(cudaFree(solid));
    MUST(cudaFree(now));
    MUST(cudaFree(next));
}

const version latbol_cuda = {open_version, run, close_version};
