#include "device/cuda/driver.h"

#include "base/library.h"

#include <stdlib.h>

hst_cuda_functions hst_cuda;

static hst_once once = HST_ONCE_INIT;
static hst_error failure;
static _Thread_local bool has_pushed;
static _Thread_local CUstreamCaptureMode callers_mode;

#define IMPORT(result, name, parameters) {#name, offsetof(hst_cuda_functions, name)},
static const hst_import imports[] = {HST_CUDA_FUNCTIONS(IMPORT)};
static const hst_import graph_imports[] = {HST_CUDA_GRAPH_FUNCTIONS(IMPORT)};

static hst_status status_of(CUresult result)
{
    switch (result) {
    case CUDA_ERROR_OUT_OF_MEMORY:
        return HST_OUT_OF_MEMORY;
    case CUDA_ERROR_INVALID_VALUE:
    case CUDA_ERROR_INVALID_HANDLE:
    case CUDA_ERROR_INVALID_IMAGE:
    case CUDA_ERROR_INVALID_SOURCE:
    case CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES:
        return HST_INVALID;
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        return HST_UNSUPPORTED;
    case CUDA_ERROR_INVALID_PTX:
        return HST_COMPILE_ERROR;
    default:
        return HST_DEVICE_FAULT;
    }
}

hst_status hst_cuda_check(CUresult result, const char *call, hst_error *error)
{
    if (result == CUDA_SUCCESS)
        return HST_OK;
    hst_status status = status_of(result);
    const char *name = NULL;
    const char *text = NULL;
    if (hst_cuda.cuGetErrorName(result, &name) != CUDA_SUCCESS ||
        hst_cuda.cuGetErrorString(result, &text) != CUDA_SUCCESS)
        return HST_FAIL(error, status, "%s failed with CUDA error %u", call, result);
    return HST_FAIL(error, status, "%s failed with %s (%s)", call, name, text);
}

static const char *advice_for(CUresult result)
{
    if (result == CUDA_ERROR_NO_DEVICE)
        return getenv("CUDA_VISIBLE_DEVICES") ? "CUDA_VISIBLE_DEVICES may hide them all"
                                              : "this machine has no NVIDIA GPU";
    if (result == CUDA_ERROR_NOT_INITIALIZED)
        return "CUDA cannot be used after fork if the parent process had started it";
    if (result == CUDA_ERROR_STUB_LIBRARY)
        return "libcuda.so.1 is the toolkit's stub, so install NVIDIA's driver";
    return "check the driver with nvidia-smi";
}

static void start(void)
{
    hst_library library;
    if (hst_library_open("libcuda.so.1", &library, &failure) != HST_OK) {
        hst_error_set(&failure, HST_UNSUPPORTED,
                      "no CUDA driver (%s); install NVIDIA's driver if there is an NVIDIA GPU",
                      failure.message);
        return;
    }
    if (hst_library_import(&library, imports, sizeof imports / sizeof *imports, &hst_cuda,
                           &failure) != HST_OK) {
        hst_error_set(&failure, HST_UNSUPPORTED,
                      "the CUDA driver is too old (%s); install one for CUDA 11.2 or later",
                      failure.message);
        return;
    }
    hst_cuda.has_graphs =
        hst_library_import(&library, graph_imports, sizeof graph_imports / sizeof *graph_imports,
                           &hst_cuda, NULL) == HST_OK;
    CUresult result = hst_cuda.cuInit(0);
    if (hst_cuda_check(result, "cuInit", &failure) != HST_OK)
        hst_error_set(&failure, HST_UNSUPPORTED, "no CUDA device: %s; %s", failure.message,
                      advice_for(result));
}

hst_status hst_cuda_start(hst_error *error)
{
    hst_run_once(&once, start);
    return failure.status == HST_OK ? HST_OK
                                    : HST_FAIL(error, HST_UNSUPPORTED, "%s", failure.message);
}

static void exchange_mode(void)
{
    if (hst_cuda.has_graphs)
        hst_cuda.cuThreadExchangeStreamCaptureMode(&callers_mode);
}

CUresult hst_cuda_enter(const hst_device *device)
{
    callers_mode = CU_STREAM_CAPTURE_MODE_RELAXED;
    exchange_mode();
    CUcontext current = NULL;
    CUresult result = hst_cuda.cuCtxGetCurrent(&current);
    if (result != CUDA_SUCCESS || current == device->native)
        return result;
    result = hst_cuda.cuCtxPushCurrent_v2(device->native);
    has_pushed = result == CUDA_SUCCESS;
    return result;
}

CUresult hst_cuda_leave(CUresult result)
{
    exchange_mode();
    if (!has_pushed)
        return result;
    has_pushed = false;
    CUcontext ours = NULL;
    /* The call's own result stands, or what it made would be lost. Whatever makes this fail also
     * fails the next call. */
    hst_cuda.cuCtxPopCurrent_v2(&ours);
    return result;
}
