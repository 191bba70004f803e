#include "device/cuda/driver.h"
#include "stand_in.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(result, name, parameters) result name parameters;
HST_CUDA_FUNCTIONS(DECLARE)
HST_CUDA_GRAPH_FUNCTIONS(DECLARE)

enum { INVALID_CONTEXT = 201, HEAD = 64 };

stand_in_state stand_in = {.free_bytes = STAND_IN_BYTES};
_Thread_local int context_depth;
static _Thread_local CUstreamCaptureMode capture_mode;

static CUresult enter(void)
{
    stand_in.calls++;
    return context_depth == 1 ? CUDA_SUCCESS : INVALID_CONTEXT;
}

/* For the calls that a capture allows only in the relaxed mode, and never on its own stream. */
static void check_capture(CUstream stream)
{
    if (stand_in.capture && (stream || capture_mode != CU_STREAM_CAPTURE_MODE_RELAXED))
        stand_in.violations++;
}

static char *pointer(CUdeviceptr address)
{
    char *found = NULL;
    memcpy(&found, &address, sizeof found);
    return found;
}

CUresult cuInit(unsigned flags)
{
    return flags ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult result, const char **name)
{
    *name = "CUDA_ERROR_OUT_OF_MEMORY";
    return result == CUDA_ERROR_OUT_OF_MEMORY ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult result, const char **text)
{
    return cuGetErrorName(result, text);
}

CUresult cuDriverGetVersion(int *version)
{
    *version = 10020; /* too old for any NVRTC */
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 1;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int index)
{
    *device = index;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    (void)attribute;
    (void)device;
    *value = 7;
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem_v2(size_t *bytes, CUdevice device)
{
    (void)device;
    *bytes = STAND_IN_BYTES;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    (void)device;
    *context = (CUcontext)&stand_in;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *context)
{
    *context = context_depth ? (CUcontext)&stand_in : NULL;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context)
{
    context_depth += context == (CUcontext)&stand_in;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *context)
{
    cuCtxGetCurrent(context);
    context_depth--;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t bytes)
{
    check_capture(NULL);
    long was_free = atomic_fetch_sub(&stand_in.free_bytes, (long)bytes);
    /* No kernel fills it, and what a job reads back must not depend on the host's heap. */
    size_t *block = was_free >= (long)bytes ? calloc(HEAD + bytes, 1) : NULL;
    if (!block) {
        stand_in.free_bytes += (long)bytes;
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *block = bytes;
    char *data = (char *)block + HEAD;
    memcpy(address, &data, sizeof data);
    return enter();
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    size_t *block = (size_t *)(pointer(address) - HEAD);
    stand_in.free_bytes += (long)*block;
    free(block);
    return enter();
}

CUresult cuMemHostAlloc(void **data, size_t bytes, unsigned flags)
{
    (void)flags;
    *data = calloc(bytes, 1);
    return *data ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFreeHost(void *data)
{
    free(data);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    (void)stream;
    memcpy(pointer(to), pointer(from), bytes);
    return enter();
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *copy, CUstream stream)
{
    (void)stream;
    char *to = copy->dstMemoryType == CU_MEMORYTYPE_HOST ? copy->dstHost : pointer(copy->dstDevice);
    const char *from =
        copy->srcMemoryType == CU_MEMORYTYPE_HOST ? copy->srcHost : pointer(copy->srcDevice);
    for (size_t row = 0; row < copy->Height; row++)
        memcpy(to + row * copy->dstPitch, from + row * copy->srcPitch, copy->WidthInBytes);
    return enter();
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream)
{
    (void)stream;
    for (size_t i = 0; i < count; i++)
        memcpy(pointer(address) + i * sizeof value, &value, sizeof value);
    return enter();
}

CUresult cuStreamQuery(CUstream stream)
{
    check_capture(stream);
    return stand_in.query_fault ? stand_in.query_fault : enter();
}

CUresult cuStreamSynchronize(CUstream stream)
{
    check_capture(stream);
    stand_in.waits++;
    return stand_in.fault ? stand_in.fault : enter();
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    (void)stream;
    return cuCtxGetCurrent(context);
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    CUstreamCaptureMode before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}

CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus *status, uint64_t *id,
                                   CUgraph *graph, const CUgraphNode **nodes, size_t *count)
{
    if (nodes && count)
        *count = 0;
    *status = stream && stand_in.capture ? CU_STREAM_CAPTURE_STATUS_ACTIVE : 0;
    *id = stand_in.capture;
    *graph = (CUgraph)&stand_in;
    return enter();
}

CUresult cuUserObjectCreate(CUuserObject *object, void *context, CUhostFn end, unsigned references,
                            unsigned flags)
{
    if (stand_in.fault)
        return stand_in.fault;
    *object = (CUuserObject)&stand_in;
    stand_in.end_graph = end;
    stand_in.graph_context = context;
    return references && flags ? enter() : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuUserObjectRelease(CUuserObject object, unsigned count)
{
    return object && count ? enter() : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count, unsigned flags)
{
    return graph && object && count && !flags ? enter() : CUDA_ERROR_INVALID_VALUE;
}
