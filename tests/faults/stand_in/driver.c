/* Adds to tests/device/stand_in what whole jobs need: a card's limits, pinned memory, streams,
 * events and modules. A launch does nothing, so results mean nothing. Each handle is an allocation
 * that is read at each use, so that a sanitizer sees one that is used after it was given back. */
#include "device/cuda/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(result, name, parameters) result name parameters;
HST_CUDA_FUNCTIONS(DECLARE)

enum { LIVE = 0x11fe };

static CUresult make(void *handle)
{
    int *made = malloc(sizeof *made);
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *made = LIVE;
    *(void **)handle = made;
    return CUDA_SUCCESS;
}

static CUresult use(const void *handle)
{
    if (!handle || *(const int *)handle != LIVE)
        abort();
    return CUDA_SUCCESS;
}

static CUresult use_stream(CUstream stream)
{
    return stream ? use(stream) : CUDA_SUCCESS;
}

static CUresult give_back(void *handle)
{
    use(handle);
    free(handle);
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = 13000;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    snprintf(name, (size_t)size, "stand-in %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    (void)device;
    switch (attribute) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT:
        *value = 9;
        break;
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR:
        *value = 0;
        break;
    case CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        *value = 1024;
        break;
    default:
        *value = 1 << 16;
    }
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    CUresult result = cuDeviceTotalMem_v2(total_bytes, 0);
    *free_bytes = *total_bytes;
    return result;
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t count, CUstream stream)
{
    void *data = NULL;
    memcpy(&data, &address, sizeof data);
    memset(data, value, count);
    return use_stream(stream);
}

CUresult cuStreamCreateWithPriority(CUstream *stream, unsigned flags, int priority)
{
    (void)priority;
    (void)flags;
    return make(stream);
}

CUresult cuStreamDestroy_v2(CUstream stream)
{
    return give_back(stream);
}

/* Work never seems done until it is waited for, which makes the allocator put down its fences. */
CUresult cuStreamQuery(CUstream stream)
{
    use_stream(stream);
    return CUDA_ERROR_NOT_READY;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    (void)flags;
    return cuEventRecord(event, stream);
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    (void)flags;
    return make(event);
}

CUresult cuEventDestroy_v2(CUevent event)
{
    return give_back(event);
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    use_stream(stream);
    return use(event);
}

CUresult cuEventQuery(CUevent event)
{
    return use(event);
}

CUresult cuEventSynchronize(CUevent event)
{
    return use(event);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    *milliseconds = 1;
    use(start);
    return use(end);
}

CUresult cuCtxSynchronize(void)
{
    return CUDA_SUCCESS;
}

/* NOLINTBEGIN(readability-non-const-parameter): it is the driver's signature */
CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *names, void **values)
/* NOLINTEND(readability-non-const-parameter) */
{
    (void)count;
    (void)names;
    (void)values;
    return image ? make(module) : CUDA_ERROR_INVALID_IMAGE;
}

CUresult cuModuleUnload(CUmodule module)
{
    return give_back(module);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    (void)name;
    *function = (CUfunction)module;
    return use(module);
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    *value = attribute == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0;
    return use(function);
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    (void)attribute;
    (void)value;
    return use(function);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                        CUstream stream, void **arguments, void **extra)
{
    (void)shared;
    if (!grid_x || !grid_y || !grid_z || !block_x || !block_y || !block_z || !arguments || extra)
        return CUDA_ERROR_INVALID_VALUE;
    use_stream(stream);
    return use(function);
}
