/* What a CUDA programmer gets from the toolkit alone. suite/rivals/cufft.py calls these. Each call
 * returns when its work is done, with NULL or with a message that lasts until the next call. */
#ifndef BENCH_CUFFT_RIVAL_CUH
#define BENCH_CUFFT_RIVAL_CUH

#include <cstdint>
#include <cstdio>
#include <cuda_runtime.h>
#include <cufft.h>

struct rival_tuned;

extern "C" {

/* Gives cuFFT's version, where the others give a message. */
const char *rival_version();

/* Writes `value` to `count` 32-bit words, a multiple of four. */
const char *rival_fill(void *out, uint32_t value, int64_t count);
/* Either side may be host or device memory. */
const char *rival_copy(void *out, const void *in, int64_t bytes);

/* `amplitudes` is device memory with `size` values, a power of two: the square roots of the
 * circulant's eigenvalues over `size`. */
const char *rival_naive_run(const float *amplitudes, int64_t size, int64_t steps, float *out,
                            int64_t paths);

/* `steps` is even. A run makes `batches` times `batch` pairs of paths, a batch at a time. Free the
 * plan whether or not it was made in full. */
const char *rival_tuned_create(const float *amplitudes, int64_t size, int64_t steps, int64_t batch,
                               rival_tuned **tuned);
const char *rival_tuned_run(rival_tuned *tuned, float *out, int64_t batches);
const char *rival_tuned_free(rival_tuned *tuned);
}

constexpr unsigned THREADS = 256;

inline unsigned blocks_for(int64_t threads)
{
    return static_cast<unsigned>((threads + THREADS - 1) / THREADS);
}

inline const char *fault(const char *call, cudaError_t status)
{
    static char message[256];
    if (status == cudaSuccess)
        return nullptr;
    snprintf(message, sizeof message, "%s: %s", call, cudaGetErrorName(status));
    cudaGetLastError(); /* so that the next launch is not blamed */
    return message;
}

inline const char *fault(const char *call, cufftResult status)
{
    static char message[256];
    if (status == CUFFT_SUCCESS)
        return nullptr;
    snprintf(message, sizeof message, "%s: cuFFT status %d", call, static_cast<int>(status));
    return message;
}

#define TRY(call)                                     \
    do {                                              \
        if (const char *message = fault(#call, call)) \
            return message;                           \
    } while (0)

inline const char *finish()
{
    TRY(cudaGetLastError());
    TRY(cudaDeviceSynchronize());
    return nullptr;
}

/* A batch of in-place complex transforms and the memory that they work in. */
struct transforms {
    float2 *values = nullptr;
    cufftHandle plan = 0;
    bool planned = false;

    const char *create(int64_t size, int64_t batch)
    {
        TRY(cudaMalloc(&values, size * batch * sizeof *values));
        TRY(cufftPlan1d(&plan, static_cast<int>(size), CUFFT_C2C, static_cast<int>(batch)));
        planned = true;
        return nullptr;
    }

    ~transforms()
    {
        if (planned)
            cufftDestroy(plan);
        cudaFree(values);
    }
};

#endif
