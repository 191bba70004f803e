/* The runtime against raw CUDA on cuda:0: allocation, pinned copies and launches. The two sides of
 * each comparison take turns, and each figure is the median of its rounds. */
#include <hurstle.h>

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 15, CYCLES = 100, LAUNCHES = 500, COPY_BYTES = 256 << 20 };

static const char source[] = "extern \"C\" __global__ void count(int *total, int step)"
                             "{ *total += step; }";

static hst_error error;
static hst_device *device;
static hst_stream *streams[2];
static cudaStream_t raw_stream;

static void fail(const char *what, const char *why)
{
    fprintf(stderr, "bench_runtime: %s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

static void ours(hst_status status)
{
    if (status != HST_OK)
        fail(hst_status_name(status), error.message);
}

static void raw(cudaError_t result)
{
    if (result != cudaSuccess)
        fail("the CUDA runtime", cudaGetErrorString(result));
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static int by_value(const void *a, const void *b)
{
    double first = *(const double *)a;
    double second = *(const double *)b;
    return (first > second) - (first < second);
}

/* A contender gives the seconds of one round. */
typedef double contender(void);

/* A first round warms both up. */
static void compare(contender *first, contender *second, double medians[2])
{
    double seconds[2][ROUNDS + 1];
    for (int round = 0; round <= ROUNDS; round++) {
        seconds[0][round] = first();
        seconds[1][round] = second();
    }
    for (int side = 0; side < 2; side++) {
        qsort(seconds[side] + 1, ROUNDS, sizeof(double), by_value);
        medians[side] = seconds[side][1 + ROUNDS / 2];
    }
}

static const char *verdict(bool is_met)
{
    return is_met ? "met" : "MISSED";
}

static int64_t block_bytes;

static double allocate_ours(void)
{
    double start = now();
    for (int i = 0; i < CYCLES; i++) {
        hst_buffer *buffer = NULL;
        ours(hst_buffer_create(device, block_bytes, streams[0], &buffer, &error));
        hst_buffer_free(buffer);
    }
    return (now() - start) / CYCLES;
}

static double allocate_raw(void)
{
    double start = now();
    for (int i = 0; i < CYCLES; i++) {
        void *memory = NULL;
        raw(cudaMalloc(&memory, (size_t)block_bytes));
        raw(cudaFree(memory));
    }
    return (now() - start) / CYCLES;
}

static double allocate_raw_async(void)
{
    double start = now();
    for (int i = 0; i < CYCLES; i++) {
        void *memory = NULL;
        raw(cudaMallocAsync(&memory, (size_t)block_bytes, raw_stream));
        raw(cudaFreeAsync(memory, raw_stream));
    }
    double seconds = now() - start;
    raw(cudaStreamSynchronize(raw_stream));
    return seconds / CYCLES;
}

static void compare_allocation(void)
{
    /* By default CUDA's pool gives its memory back at each wait, which would slow it. */
    cudaMemPool_t pool = NULL;
    raw(cudaDeviceGetDefaultMemPool(&pool, 0));
    raw(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &(uint64_t){UINT64_MAX}));
    const int mebibytes[] = {1, 16, 256};
    for (int i = 0; i < 3; i++) {
        block_bytes = (int64_t)mebibytes[i] << 20;
        for (int is_async = 0; is_async < 2; is_async++) {
            double seconds[2];
            int bar = is_async ? 5 : 200;
            compare(allocate_ours, is_async ? allocate_raw_async : allocate_raw, seconds);
            printf("allocate and free %3d MiB: %.3f us; %s %.3f us; %.1fx faster (bar %dx: %s)\n",
                   mebibytes[i], 1e6 * seconds[0], is_async ? "cudaMallocAsync" : "cudaMalloc",
                   1e6 * seconds[1], seconds[1] / seconds[0], bar,
                   verdict(seconds[1] >= bar * seconds[0]));
        }
    }
}

/* Index 0 goes up and index 1 comes down. */
static hst_buffer *pinned[2];
static hst_buffer *buffers[2];
static void *raw_pinned;
static void *raw_buffer;
static int direction;

static void queue_copy(int way, hst_stream *stream)
{
    ours(hst_buffer_copy(way ? pinned[way] : buffers[way], 0, way ? buffers[way] : pinned[way], 0,
                         COPY_BYTES, stream, &error));
}

static double copy_ours(void)
{
    double start = now();
    queue_copy(direction, streams[0]);
    ours(hst_stream_wait(streams[0], &error));
    return now() - start;
}

static double copy_raw(void)
{
    double start = now();
    raw(direction ? cudaMemcpyAsync(raw_pinned, raw_buffer, COPY_BYTES, cudaMemcpyDeviceToHost,
                                    raw_stream)
                  : cudaMemcpyAsync(raw_buffer, raw_pinned, COPY_BYTES, cudaMemcpyHostToDevice,
                                    raw_stream));
    raw(cudaStreamSynchronize(raw_stream));
    return now() - start;
}

static double copy_both_ways(hst_stream *down)
{
    double start = now();
    queue_copy(0, streams[0]);
    queue_copy(1, down);
    ours(hst_stream_wait(streams[0], &error));
    ours(hst_stream_wait(down, &error));
    return now() - start;
}

static double copy_on_two_streams(void)
{
    return copy_both_ways(streams[1]);
}

static double copy_on_one_stream(void)
{
    return copy_both_ways(streams[0]);
}

static void compare_copies(void)
{
    for (int way = 0; way < 2; way++) {
        ours(hst_buffer_create_pinned(device, COPY_BYTES, &pinned[way], &error));
        ours(hst_buffer_create(device, COPY_BYTES, NULL, &buffers[way], &error));
    }
    raw(cudaMallocHost(&raw_pinned, COPY_BYTES));
    raw(cudaMalloc(&raw_buffer, COPY_BYTES));
    memset(raw_pinned, 1, COPY_BYTES);
    memset(hst_buffer_data(pinned[0]), 1, COPY_BYTES);
    queue_copy(0, NULL);
    ours(hst_buffer_copy(buffers[1], 0, buffers[0], 0, COPY_BYTES, NULL, &error));
    queue_copy(1, NULL);
    if (memcmp(hst_buffer_data(pinned[1]), raw_pinned, COPY_BYTES) != 0)
        fail("a copy", "the bytes came back changed");
    double seconds[2];
    for (direction = 0; direction < 2; direction++) {
        compare(copy_ours, copy_raw, seconds);
        printf("pinned copy %s: %.1f GB/s; raw %.1f GB/s; %.1f%% (bar 95%%: %s)\n",
               direction ? "to the host" : "to the device", 1e-9 * COPY_BYTES / seconds[0],
               1e-9 * COPY_BYTES / seconds[1], 100 * seconds[1] / seconds[0],
               verdict(seconds[1] >= 0.95 * seconds[0]));
    }
    compare(copy_on_two_streams, copy_on_one_stream, seconds);
    printf("a copy each way: %.2f ms on two streams; %.2f ms on one; %.2fx faster\n",
           1e3 * seconds[0], 1e3 * seconds[1], seconds[1] / seconds[0]);
    raw(cudaFree(raw_buffer));
    raw(cudaFreeHost(raw_pinned));
    for (int way = 0; way < 2; way++) {
        hst_buffer_free(pinned[way]);
        hst_buffer_free(buffers[way]);
    }
}

/* The driver's launch is the quickest raw one. It is looked up, not linked, so that the program
 * starts, and says what is missing, where there is no driver. */
static __typeof__(cuLaunchKernel) *launch_kernel;
static __typeof__(cuCtxSetCurrent) *set_context;
static CUfunction raw_kernel;
static hst_kernel *kernel;
static hst_buffer *total;
static int launched;
static bool keeps_context;

static void find(const char *name, void *pointer)
{
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    void *address = driver ? dlsym(driver, name) : NULL;
    if (!address)
        fail(name, "the driver lacks it");
    memcpy(pointer, &address, sizeof address);
}

static void driver_call(CUresult result)
{
    if (result != CUDA_SUCCESS)
        fail("the CUDA driver", "a raw call failed");
}

static double launch_ours(void)
{
    int step = 1;
    const hst_argument arguments[] = {{.buffer = total}, {.value = &step, .size = sizeof step}};
    driver_call(set_context(keeps_context ? hst_device_native(device) : NULL));
    double start = now();
    for (int i = 0; i < LAUNCHES; i++)
        ours(hst_kernel_launch(kernel, &(hst_launch){0}, arguments, 2, streams[0], &error));
    double seconds = now() - start;
    ours(hst_stream_wait(streams[0], &error));
    driver_call(set_context(hst_device_native(device)));
    launched += LAUNCHES;
    return seconds / LAUNCHES;
}

static double launch_raw(void)
{
    int step = 1;
    void *address = hst_buffer_data(total);
    void *arguments[] = {&address, &step};
    double start = now();
    for (int i = 0; i < LAUNCHES; i++)
        driver_call(launch_kernel(raw_kernel, 1, 1, 1, 1, 1, 1, 0, raw_stream, arguments, NULL));
    double seconds = now() - start;
    raw(cudaStreamSynchronize(raw_stream));
    launched += LAUNCHES;
    return seconds / LAUNCHES;
}

static void compare_launches(void)
{
    __typeof__(cuModuleLoadData) *load = NULL;
    __typeof__(cuModuleGetFunction) *get_function = NULL;
    find("cuModuleLoadData", &load);
    find("cuModuleGetFunction", &get_function);
    find("cuLaunchKernel", &launch_kernel);
    find("cuCtxSetCurrent", &set_context);
    HST_SCOPED(module) module = NULL;
    CUmodule raw_module = NULL;
    ours(hst_module_compile(device, source, NULL, &module, &error));
    ours(hst_module_kernel(module, "count", &kernel, &error));
    driver_call(load(&raw_module, hst_module_image(module, NULL)));
    driver_call(get_function(&raw_kernel, raw_module, "count"));
    ours(hst_buffer_create(device, sizeof(int), streams[0], &total, &error));
    ours(hst_buffer_fill(total, 0, sizeof(int), "", 1, NULL, &error));
    for (int i = 0; i < 2; i++) {
        double seconds[2];
        keeps_context = i == 0;
        compare(launch_ours, launch_raw, seconds);
        printf("launch, %s context current: %.2f us; cuLaunchKernel %.2f us; %+.2f us (bar 1 us: "
               "%s)\n",
               keeps_context ? "with the" : "with no", 1e6 * seconds[0], 1e6 * seconds[1],
               1e6 * (seconds[0] - seconds[1]), verdict(seconds[0] - seconds[1] <= 1e-6));
    }
    int counted = 0;
    ours(hst_buffer_read(total, 0, &counted, sizeof counted, NULL, &error));
    if (counted != launched)
        fail("the launches", "not all of them ran");
    hst_buffer_free(total);
}

int main(void)
{
    hst_device_info info = {.size = sizeof info};
    ours(hst_device_open("cuda", &device, &error));
    ours(hst_device_describe(device, &info, &error));
    printf("%s, %s, %s\n", info.model, info.driver, info.compiler);
    raw(cudaSetDevice(0));
    raw(cudaStreamCreateWithFlags(&raw_stream, cudaStreamNonBlocking));
    for (int i = 0; i < 2; i++)
        ours(hst_stream_create(device, &streams[i], &error));
    compare_allocation();
    compare_copies();
    compare_launches();
    for (int i = 0; i < 2; i++)
        hst_stream_free(streams[i]);
    return EXIT_SUCCESS;
}
