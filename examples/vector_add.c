/* Adds two vectors with a kernel compiled from a string: vector_add [auto|cpu|cuda|opencl] */
#include <hurstle.h>
#include <stdio.h>

static const char *const sources[] = {
    [HST_DEVICE_CPU] = "HST_KERNEL(add) { HST_ARGUMENT(0, float *, a); HST_ARGUMENT(1, float *, b);"
                       " a[block->index[0]] += b[block->index[0]]; }",
    [HST_DEVICE_CUDA] = "extern \"C\" __global__ void add(float *a, const float *b)"
                        " { a[blockIdx.x] += b[blockIdx.x]; }",
    [HST_DEVICE_OPENCL] = "kernel void add(global float *a, global const float *b)"
                          " { a[get_global_id(0)] += b[get_global_id(0)]; }"};

int main(int argc, char **argv)
{
    float x[] = {1, 2, 3, 4}, y[] = {10, 20, 30, 40};
    hst_error error;
    hst_device *device;
    hst_device_info info = {.size = sizeof info};
    hst_kernel *add;
    HST_SCOPED(module) module = NULL;
    HST_SCOPED(buffer) a = NULL;
    HST_SCOPED(buffer) b = NULL;
    if (hst_device_open(argc > 1 ? argv[1] : "auto", &device, &error) ||
        hst_device_describe(device, &info, &error) ||
        hst_module_compile(device, sources[info.kind], NULL, &module, &error) ||
        hst_module_kernel(module, "add", &add, &error) ||
        hst_buffer_create(device, sizeof x, NULL, &a, &error) ||
        hst_buffer_create(device, sizeof y, NULL, &b, &error) ||
        hst_buffer_write(a, 0, x, sizeof x, NULL, &error) ||
        hst_buffer_write(b, 0, y, sizeof y, NULL, &error) ||
        hst_kernel_launch(add, &(hst_launch){.grid = {4}},
                          (hst_argument[]){{.buffer = a}, {.buffer = b}}, 2, NULL, &error) ||
        hst_buffer_read(a, 0, x, sizeof x, NULL, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%g %g %g %g on %s\n", x[0], x[1], x[2], x[3], info.model);
}
