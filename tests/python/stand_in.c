/* Adds to tests/device/stand_in what the package needs, and notes each wait for a test to read. */
#include "device/cuda/driver.h"

#include <stdint.h>

#define DECLARE(result, name, parameters) result name parameters;
HST_CUDA_FUNCTIONS(DECLARE)
CUresult cuCtxSynchronize(void);

int card_waits;
uintptr_t last_named_stream;

CUresult cuDriverGetVersion(int *version)
{
    *version = 13000;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device)
{
    (void)size;
    (void)device;
    *name = 0;
    return CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes)
{
    *free_bytes = *total_bytes = 0;
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void)
{
    card_waits++;
    return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    if (stream)
        last_named_stream = (uintptr_t)stream;
    return CUDA_SUCCESS;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is the driver's signature */
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *names, void **values,
                                CUdeviceptr address)
{
    (void)address;
    for (unsigned i = 0; i < count; i++)
        *(int *)values[i] = names[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE ? CU_MEMORYTYPE_DEVICE : 0;
    return CUDA_SUCCESS;
}
