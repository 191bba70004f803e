/* What we use of cuda.h and nvrtc.h, so that the library builds without them. They are lists, which
 * driver.h turns into declarations and a test compares with the real headers. A function has the
 * name of its exported symbol. All but those of graphs are in CUDA 11.2. */
#ifndef HST_DEVICE_CUDA_DECLARATIONS_H
#define HST_DEVICE_CUDA_DECLARATIONS_H

// clang-format off
#define HST_CUDA_TYPES(X) \
    X(CUdevice, int) \
    X(CUdeviceptr, unsigned long long) \
    X(CUcontext, struct CUctx_st *) \
    X(CUmodule, struct CUmod_st *) \
    X(CUfunction, struct CUfunc_st *) \
    X(CUstream, struct CUstream_st *) \
    X(CUevent, struct CUevent_st *) \
    X(CUarray, struct CUarray_st *) \
    X(CUgraph, struct CUgraph_st *) \
    X(CUgraphNode, struct CUgraphNode_st *) \
    X(CUuserObject, struct CUuserObject_st *) \
    X(CUhostFn, void (*)(void *)) \
    X(nvrtcProgram, struct _nvrtcProgram *) \
    X(CUresult, unsigned) \
    X(CUdevice_attribute, unsigned) \
    X(CUfunction_attribute, unsigned) \
    X(CUpointer_attribute, unsigned) \
    X(CUjit_option, unsigned) \
    X(CUmemorytype, unsigned) \
    X(CUstreamCaptureMode, unsigned) \
    X(CUstreamCaptureStatus, unsigned) \
    X(nvrtcResult, unsigned)

#define HST_CUDA_CONSTANTS(X) \
    X(CUDA_SUCCESS, 0) \
    X(CUDA_ERROR_INVALID_VALUE, 1) \
    X(CUDA_ERROR_OUT_OF_MEMORY, 2) \
    X(CUDA_ERROR_NOT_INITIALIZED, 3) \
    X(CUDA_ERROR_STUB_LIBRARY, 34) \
    X(CUDA_ERROR_NO_DEVICE, 100) \
    X(CUDA_ERROR_INVALID_IMAGE, 200) \
    X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209) \
    X(CUDA_ERROR_INVALID_PTX, 218) \
    X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222) \
    X(CUDA_ERROR_INVALID_SOURCE, 300) \
    X(CUDA_ERROR_INVALID_HANDLE, 400) \
    X(CUDA_ERROR_NOT_READY, 600) \
    X(CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, 701) \
    X(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1) \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2) \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 3) \
    X(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4) \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5) \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6) \
    X(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7) \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8) \
    X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16) \
    X(CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 38) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75) \
    X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76) \
    X(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 97) \
    X(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0) \
    X(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, 1) \
    X(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 8) \
    X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2) \
    X(CU_POINTER_ATTRIBUTE_IS_MANAGED, 8) \
    X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9) \
    X(CU_JIT_ERROR_LOG_BUFFER, 5) \
    X(CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6) \
    X(CU_MEMORYTYPE_HOST, 1) \
    X(CU_MEMORYTYPE_DEVICE, 2) \
    X(CU_MEMORYTYPE_UNIFIED, 4) \
    X(CU_MEMHOSTALLOC_PORTABLE, 1) \
    X(CU_STREAM_NON_BLOCKING, 1) \
    X(CU_EVENT_DEFAULT, 0) \
    X(CU_EVENT_DISABLE_TIMING, 2) \
    X(CU_STREAM_CAPTURE_MODE_RELAXED, 2) \
    X(CU_STREAM_CAPTURE_STATUS_ACTIVE, 1) \
    X(CU_USER_OBJECT_NO_DESTRUCTOR_SYNC, 1) \
    X(NVRTC_SUCCESS, 0) \
    X(NVRTC_ERROR_OUT_OF_MEMORY, 1) \
    X(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE, 7)

/* The members of CUDA_MEMCPY2D. */
#define HST_CUDA_COPY_MEMBERS(X) \
    X(srcXInBytes, size_t) \
    X(srcY, size_t) \
    X(srcMemoryType, CUmemorytype) \
    X(srcHost, const void *) \
    X(srcDevice, CUdeviceptr) \
    X(srcArray, CUarray) \
    X(srcPitch, size_t) \
    X(dstXInBytes, size_t) \
    X(dstY, size_t) \
    X(dstMemoryType, CUmemorytype) \
    X(dstHost, void *) \
    X(dstDevice, CUdeviceptr) \
    X(dstArray, CUarray) \
    X(dstPitch, size_t) \
    X(WidthInBytes, size_t) \
    X(Height, size_t)

#define HST_CUDA_FUNCTIONS(X) \
    X(CUresult, cuInit, (unsigned)) \
    X(CUresult, cuGetErrorName, (CUresult, const char **)) \
    X(CUresult, cuGetErrorString, (CUresult, const char **)) \
    X(CUresult, cuDriverGetVersion, (int *)) \
    X(CUresult, cuDeviceGetCount, (int *)) \
    X(CUresult, cuDeviceGet, (CUdevice *, int)) \
    X(CUresult, cuDeviceGetName, (char *, int, CUdevice)) \
    X(CUresult, cuDeviceGetAttribute, (int *, CUdevice_attribute, CUdevice)) \
    X(CUresult, cuDeviceTotalMem_v2, (size_t *, CUdevice)) \
    X(CUresult, cuDevicePrimaryCtxRetain, (CUcontext *, CUdevice)) \
    X(CUresult, cuCtxGetCurrent, (CUcontext *)) \
    X(CUresult, cuCtxPushCurrent_v2, (CUcontext)) \
    X(CUresult, cuCtxPopCurrent_v2, (CUcontext *)) \
    X(CUresult, cuCtxSynchronize, (void)) \
    X(CUresult, cuMemGetInfo_v2, (size_t *, size_t *)) \
    X(CUresult, cuMemAlloc_v2, (CUdeviceptr *, size_t)) \
    X(CUresult, cuMemFree_v2, (CUdeviceptr)) \
    X(CUresult, cuMemHostAlloc, (void **, size_t, unsigned)) \
    X(CUresult, cuMemFreeHost, (void *)) \
    X(CUresult, cuMemcpyAsync, (CUdeviceptr, CUdeviceptr, size_t, CUstream)) \
    X(CUresult, cuMemcpy2DAsync_v2, (const CUDA_MEMCPY2D *, CUstream)) \
    X(CUresult, cuMemsetD8Async, (CUdeviceptr, unsigned char, size_t, CUstream)) \
    X(CUresult, cuMemsetD16Async, (CUdeviceptr, unsigned short, size_t, CUstream)) \
    X(CUresult, cuMemsetD32Async, (CUdeviceptr, unsigned, size_t, CUstream)) \
    X(CUresult, cuPointerGetAttributes, (unsigned, CUpointer_attribute *, void **, CUdeviceptr)) \
    X(CUresult, cuStreamCreateWithPriority, (CUstream *, unsigned, int)) \
    X(CUresult, cuStreamDestroy_v2, (CUstream)) \
    X(CUresult, cuStreamGetCtx, (CUstream, CUcontext *)) \
    X(CUresult, cuStreamQuery, (CUstream)) \
    X(CUresult, cuStreamSynchronize, (CUstream)) \
    X(CUresult, cuStreamWaitEvent, (CUstream, CUevent, unsigned)) \
    X(CUresult, cuEventCreate, (CUevent *, unsigned)) \
    X(CUresult, cuEventDestroy_v2, (CUevent)) \
    X(CUresult, cuEventRecord, (CUevent, CUstream)) \
    X(CUresult, cuEventQuery, (CUevent)) \
    X(CUresult, cuEventSynchronize, (CUevent)) \
    X(CUresult, cuEventElapsedTime, (float *, CUevent, CUevent)) \
    X(CUresult, cuModuleLoadDataEx, (CUmodule *, const void *, unsigned, CUjit_option *, void **)) \
    X(CUresult, cuModuleUnload, (CUmodule)) \
    X(CUresult, cuModuleGetFunction, (CUfunction *, CUmodule, const char *)) \
    X(CUresult, cuFuncGetAttribute, (int *, CUfunction_attribute, CUfunction)) \
    X(CUresult, cuFuncSetAttribute, (CUfunction, CUfunction_attribute, int)) \
    X(CUresult, cuLaunchKernel, (CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, \
                                 unsigned, unsigned, CUstream, void **, void **))

/* These need CUDA 11.3. Without them no stream is known to be captured. */
#define HST_CUDA_GRAPH_FUNCTIONS(X) \
    X(CUresult, cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode *)) \
    X(CUresult, cuStreamGetCaptureInfo_v2, (CUstream, CUstreamCaptureStatus *, uint64_t *, \
                                            CUgraph *, const CUgraphNode **, size_t *)) \
    X(CUresult, cuUserObjectCreate, (CUuserObject *, void *, CUhostFn, unsigned, unsigned)) \
    X(CUresult, cuUserObjectRelease, (CUuserObject, unsigned)) \
    X(CUresult, cuGraphRetainUserObject, (CUgraph, CUuserObject, unsigned, unsigned))

#define HST_NVRTC_FUNCTIONS(X) \
    X(nvrtcResult, nvrtcVersion, (int *, int *)) \
    X(const char *, nvrtcGetErrorString, (nvrtcResult)) \
    X(nvrtcResult, nvrtcGetNumSupportedArchs, (int *)) \
    X(nvrtcResult, nvrtcGetSupportedArchs, (int *)) \
    X(nvrtcResult, nvrtcCreateProgram, (nvrtcProgram *, const char *, const char *, int, \
                                        const char *const *, const char *const *)) \
    X(nvrtcResult, nvrtcDestroyProgram, (nvrtcProgram *)) \
    X(nvrtcResult, nvrtcCompileProgram, (nvrtcProgram, int, const char *const *)) \
    X(nvrtcResult, nvrtcGetProgramLogSize, (nvrtcProgram, size_t *)) \
    X(nvrtcResult, nvrtcGetProgramLog, (nvrtcProgram, char *)) \
    X(nvrtcResult, nvrtcGetCUBINSize, (nvrtcProgram, size_t *)) \
    X(nvrtcResult, nvrtcGetCUBIN, (nvrtcProgram, char *)) \
    X(nvrtcResult, nvrtcGetPTXSize, (nvrtcProgram, size_t *)) \
    X(nvrtcResult, nvrtcGetPTX, (nvrtcProgram, char *))
// clang-format on

#endif
