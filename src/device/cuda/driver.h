/* The CUDA driver, opened at run time, and the parts of CUDA's table. */
#ifndef HST_DEVICE_CUDA_DRIVER_H
#define HST_DEVICE_CUDA_DRIVER_H

#include "base/error.h"
#include "device/backend.h"
#include "device/cuda/declarations.h"
#include "device/declare.h"

HST_CUDA_TYPES(HST_DECLARE_TYPE)

enum { HST_CUDA_CONSTANTS(HST_DECLARE_CONSTANT) };

typedef struct CUDA_MEMCPY2D {
    HST_CUDA_COPY_MEMBERS(HST_DECLARE_MEMBER)
} CUDA_MEMCPY2D;

typedef struct hst_cuda_functions {
    HST_CUDA_FUNCTIONS(HST_DECLARE_FUNCTION)
    HST_CUDA_GRAPH_FUNCTIONS(HST_DECLARE_FUNCTION)
    bool has_graphs;
} hst_cuda_functions;

/* Valid once hst_cuda_start has succeeded. */
extern hst_cuda_functions hst_cuda;

/* A device's `state`. */
typedef struct hst_cuda_device {
    CUdevice handle;
    int major;
    int minor;
    int driver_version; /* 12040 is CUDA 12.4 */
} hst_cuda_device;

extern const hst_memory_calls hst_cuda_memory;
extern const hst_stream_calls hst_cuda_streams;
extern const hst_module_calls hst_cuda_modules;

/* Opens and initialises the driver, once. */
hst_status hst_cuda_start(hst_error *error);

/* The status of a call's result. The message has the call and the driver's name for the fault. */
hst_status hst_cuda_check(CUresult result, const char *call, hst_error *error);

/* The thread's current context is the program's, so ours is made current only around a call. So
 * too with the relaxed mode of capture: by default, to allocate or query anything would ruin a
 * capture on any stream of the process. */
CUresult hst_cuda_enter(const hst_device *device);
CUresult hst_cuda_leave(CUresult result);

/* Calls the driver in the device's context, and gives its CUresult. */
#define HST_CUDA_RESULT(device, name, ...) \
    hst_cuda_leave(hst_cuda_enter(device) ?: hst_cuda.name(__VA_ARGS__))

/* The same, giving a status. */
#define HST_CUDA(device, error, name, ...) \
    hst_cuda_check(HST_CUDA_RESULT(device, name, __VA_ARGS__), #name, error)

/* For the calls that need no context. */
#define HST_CUDA_PLAIN(error, name, ...) hst_cuda_check(hst_cuda.name(__VA_ARGS__), #name, error)

#endif
