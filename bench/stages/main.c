/* The benchmark of stages and pipelines, as Markdown: bench_stages [SCALE [OPENCL_DEVICE]]
 *
 * A scale below 1 shrinks every job. OpenCL is measured on the first GPU, or on the named device.
 */
#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { FULL_SIDE = 8192, SIDE_STEP = 512 };

static hst_device *open_device(const char *name, bool needs_gpu)
{
    hst_device *device = NULL;
    hst_device_info info = {.size = sizeof info};
    hst_error error;
    if (hst_device_open(name, &device, &error) || hst_device_describe(device, &info, &error)) {
        printf("- %s is left out: %s\n", name, error.message);
        return NULL;
    }
    if (info.has_compiler && (info.is_gpu || !needs_gpu))
        return device;
    printf("- %s is left out: %s\n", name, info.has_compiler ? "it is no GPU" : info.compiler);
    return NULL;
}

int main(int argc, char **argv)
{
    double scale = argc > 1 ? strtod(argv[1], NULL) : 1;
    if (argc > 3 || !(scale > 0 && scale <= 1)) {
        fputs("usage: bench_stages [SCALE [OPENCL_DEVICE]], with 0 < SCALE <= 1\n", stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOLBF, 0);
    int side = SIDE_STEP * (int)ceil(FULL_SIDE * sqrt(scale) / SIDE_STEP);
    devices[HST_DEVICE_CPU] = open_device("cpu", false);
    devices[HST_DEVICE_CUDA] = open_device("cuda", true);
    devices[HST_DEVICE_OPENCL] = open_device(argc > 2 ? argv[2] : "opencl", argc <= 2);
    time_cached_loads();
    compare_pipelines(side / 4);
    compare_pipelines(side / 2);
    compare_applications(side);
    bars_print();
    return 0;
}
