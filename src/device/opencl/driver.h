/* The OpenCL loader, opened at run time, and the parts of OpenCL's table. */
#ifndef HST_DEVICE_OPENCL_DRIVER_H
#define HST_DEVICE_OPENCL_DRIVER_H

#include "base/error.h"
#include "device/backend.h"
#include "device/declare.h"
#include "device/opencl/declarations.h"

HST_OPENCL_TYPES(HST_DECLARE_TYPE)

enum { HST_OPENCL_ERRORS(HST_DECLARE_CONSTANT) HST_OPENCL_CONSTANTS(HST_DECLARE_CONSTANT) };

typedef struct hst_opencl_functions {
    HST_OPENCL_FUNCTIONS(HST_DECLARE_FUNCTION)
} hst_opencl_functions;

/* Valid once hst_opencl_load has succeeded. */
extern hst_opencl_functions hst_opencl;

/* OpenCL cannot ask whether a queue is idle, so a stream counts its commands. This is its `state`.
 */
typedef struct hst_opencl_counts {
    _Atomic uint64_t queued;
    _Atomic uint64_t finished;
} hst_opencl_counts;

/* A device's `state`. */
typedef struct hst_opencl_device {
    cl_platform_id platform;
    cl_device_id id;
    bool is_gpu;
    bool has_compiler;
    char model[256];
    char driver[256];
    cl_command_queue service; /* for allocation, which must not wait behind the caller's work */
    hst_opencl_counts default_counts;
} hst_opencl_device;

extern const hst_memory_calls hst_opencl_memory;
extern const hst_stream_calls hst_opencl_streams;
extern const hst_module_calls hst_opencl_modules;

/* Call it once. */
hst_status hst_opencl_load(hst_error *error);

/* The status of a call's result. The message has the call and OpenCL's name for the fault. */
hst_status hst_opencl_check(cl_int result, const char *call, hst_error *error);

#define HST_OPENCL(error, name, ...) hst_opencl_check(hst_opencl.name(__VA_ARGS__), #name, error)

/* Waits until all the work on a queue is done. */
hst_status hst_opencl_finish(cl_command_queue queue, hst_error *error);

/* Counts the command that a call with `status` may have queued, and sends it to the device. */
hst_status hst_opencl_submit(hst_stream *stream, hst_status status, hst_error *error);

#endif
