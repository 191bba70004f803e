/* Wide loads and stores, four products an instruction, and a window that slides down the rows. */
#include "version.h"

constexpr int ROWS = 8;

/* Sixteen pixels a thread. */
__global__ void grey(const uint4 *__restrict__ rgb, uint4 *__restrict__ luma)
{
    size_t i = blockIdx.x * size_t(blockDim.x) + threadIdx.x;
    uint4 a = rgb[3 * i], b = rgb[3 * i + 1], c = rgb[3 * i + 2];
    auto four = [](unsigned p, unsigned q, unsigned r) {
        constexpr unsigned weights = 77 | 150 << 8 | 29 << 16;
        unsigned first = __dp4a(p, weights, 128u);
        unsigned second = __dp4a(__funnelshift_r(p, q, 24), weights, 128u);
        unsigned third = __dp4a(__funnelshift_r(q, r, 16), weights, 128u);
        unsigned fourth = __dp4a(r, weights << 8, 128u);
        return __byte_perm(__byte_perm(first, second, 0x51), __byte_perm(third, fourth, 0x51),
                           0x5410);
    };
    luma[i] = {four(a.x, a.y, a.z), four(a.w, b.x, b.y), four(b.z, b.w, c.x), four(c.y, c.z, c.w)};
}

__device__ int dot(unsigned pixels, int weights, int sum)
{
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(pixels), "r"(weights));
    return sum;
}

/* Each word has a pixel between its two neighbours. The result is in the lowest byte. */
__device__ unsigned gradient(unsigned up, unsigned row, unsigned down)
{
    int gx = dot(up, 0x0100ff, dot(row, 0x0200fe, dot(down, 0x0100ff, 0)));
    int gy = dot(up, 0xfffeff, dot(down, 0x010201, 0));
    /* With the half, the approximate root falls on the right side of every whole number. */
    float root, square = fminf(float(gx * gx + gy * gy) + 0.5f, 255 * 255 + 1);
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(square));
    return __float_as_uint(__fadd_rz(root, 1 << 23));
}

/* Eight columns and ROWS rows a thread. */
__global__ void edges(int h, int w, const uint8_t *__restrict__ in, uint8_t *__restrict__ out)
{
    int x = 8 * (blockIdx.x * blockDim.x + threadIdx.x);
    int top = ROWS * (blockIdx.y * blockDim.y + threadIdx.y);
    unsigned window[ROWS + 2][8];
#pragma unroll
    for (int r = 0; r < ROWS + 2; r++) {
        const uint8_t *row = in + size_t(min(max(top + r - 1, 0), h - 1)) * w;
        uint2 middle = *reinterpret_cast<const uint2 *>(row + x);
        unsigned words[] = {unsigned(row[max(x - 1, 0)]) << 24, middle.x, middle.y,
                            row[min(x + 8, w - 1)]};
#pragma unroll
        for (int i = 0; i < 8; i++)
            window[r][i] =
                __funnelshift_r(words[(i + 3) / 4], words[(i + 3) / 4 + 1], 8 * ((i + 3) % 4));
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        auto two = [&](int i) {
            return __byte_perm(
                gradient(window[r][i], window[r + 1][i], window[r + 2][i]),
                gradient(window[r][i + 1], window[r + 1][i + 1], window[r + 2][i + 1]), 0x40);
        };
        *reinterpret_cast<uint2 *>(out + size_t(top + r) * w + x) = {
            __byte_perm(two(0), two(2), 0x5410), __byte_perm(two(4), two(6), 0x5410)};
    }
}

static job task;
static size_t pixels;
static uint8_t *rgb, *luma, *out;

static void open_version(const job *given)
{
    task = *given;
    pixels = size_t(task.height) * task.width;
    MUST(cudaMalloc(&rgb, 3 * pixels));
    MUST(cudaMalloc(&luma, pixels));
    MUST(cudaMalloc(&out, pixels));
    MUST(cudaMemcpy(rgb, task.input, 3 * pixels, cudaMemcpyHostToDevice));
}

static void run(int times)
{
    for (int i = 0; i < times; i++) {
        grey<<<pixels / 16 / 256, 256>>>(reinterpret_cast<uint4 *>(rgb),
                                         reinterpret_cast<uint4 *>(luma));
        edges<<<dim3(task.width / 256, task.height / ROWS / 4), dim3(32, 4)>>>(
            task.height, task.width, luma, out);
    }
    MUST(cudaGetLastError());
    MUST(cudaDeviceSynchronize());
}

static void close_version(void *result)
{
    MUST(cudaMemcpy(result, out, pixels, cudaMemcpyDeviceToHost));
    MUST(cudaFree(rgb));
    MUST(cudaFree(luma));
    MUST(cudaFree(out));
}

const version sobel_cuda = {open_version, run, close_version};
