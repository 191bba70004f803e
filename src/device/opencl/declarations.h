/* What we use of CL/cl.h, so that the library builds without it. They are lists, which driver.h
 * turns into declarations and a test compares with the real header. All are in OpenCL 1.2. */
#ifndef HST_DEVICE_OPENCL_DECLARATIONS_H
#define HST_DEVICE_OPENCL_DECLARATIONS_H

// clang-format off
#define HST_OPENCL_TYPES(X) \
    X(cl_int, int32_t) \
    X(cl_uint, uint32_t) \
    X(cl_ulong, uint64_t) \
    X(cl_bool, uint32_t) \
    X(cl_context_properties, intptr_t) \
    X(cl_platform_id, struct _cl_platform_id *) \
    X(cl_device_id, struct _cl_device_id *) \
    X(cl_context, struct _cl_context *) \
    X(cl_command_queue, struct _cl_command_queue *) \
    X(cl_mem, struct _cl_mem *) \
    X(cl_program, struct _cl_program *) \
    X(cl_kernel, struct _cl_kernel *) \
    X(cl_event, struct _cl_event *)

#define HST_OPENCL_ERRORS(X) \
    X(CL_DEVICE_NOT_FOUND, -1) \
    X(CL_DEVICE_NOT_AVAILABLE, -2) \
    X(CL_COMPILER_NOT_AVAILABLE, -3) \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE, -4) \
    X(CL_OUT_OF_RESOURCES, -5) \
    X(CL_OUT_OF_HOST_MEMORY, -6) \
    X(CL_PROFILING_INFO_NOT_AVAILABLE, -7) \
    X(CL_MEM_COPY_OVERLAP, -8) \
    X(CL_BUILD_PROGRAM_FAILURE, -11) \
    X(CL_MAP_FAILURE, -12) \
    X(CL_MISALIGNED_SUB_BUFFER_OFFSET, -13) \
    X(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, -14) \
    X(CL_INVALID_VALUE, -30) \
    X(CL_INVALID_DEVICE_TYPE, -31) \
    X(CL_INVALID_PLATFORM, -32) \
    X(CL_INVALID_DEVICE, -33) \
    X(CL_INVALID_CONTEXT, -34) \
    X(CL_INVALID_QUEUE_PROPERTIES, -35) \
    X(CL_INVALID_COMMAND_QUEUE, -36) \
    X(CL_INVALID_HOST_PTR, -37) \
    X(CL_INVALID_MEM_OBJECT, -38) \
    X(CL_INVALID_BINARY, -42) \
    X(CL_INVALID_BUILD_OPTIONS, -43) \
    X(CL_INVALID_PROGRAM, -44) \
    X(CL_INVALID_PROGRAM_EXECUTABLE, -45) \
    X(CL_INVALID_KERNEL_NAME, -46) \
    X(CL_INVALID_KERNEL_DEFINITION, -47) \
    X(CL_INVALID_KERNEL, -48) \
    X(CL_INVALID_ARG_INDEX, -49) \
    X(CL_INVALID_ARG_VALUE, -50) \
    X(CL_INVALID_ARG_SIZE, -51) \
    X(CL_INVALID_KERNEL_ARGS, -52) \
    X(CL_INVALID_WORK_DIMENSION, -53) \
    X(CL_INVALID_WORK_GROUP_SIZE, -54) \
    X(CL_INVALID_WORK_ITEM_SIZE, -55) \
    X(CL_INVALID_EVENT_WAIT_LIST, -57) \
    X(CL_INVALID_EVENT, -58) \
    X(CL_INVALID_OPERATION, -59) \
    X(CL_INVALID_BUFFER_SIZE, -61) \
    X(CL_INVALID_GLOBAL_WORK_SIZE, -63) \
    X(CL_INVALID_PROPERTY, -64) \
    X(CL_PLATFORM_NOT_FOUND_KHR, -1001)

#define HST_OPENCL_CONSTANTS(X) \
    X(CL_SUCCESS, 0) \
    X(CL_FALSE, 0) \
    X(CL_TRUE, 1) \
    X(CL_COMPLETE, 0x0) \
    X(CL_PLATFORM_NAME, 0x0902) \
    X(CL_DEVICE_TYPE_GPU, 1 << 2) \
    X(CL_DEVICE_TYPE_CPU, 1 << 1) \
    X(CL_DEVICE_TYPE_ACCELERATOR, 1 << 3) \
    X(CL_DEVICE_TYPE, 0x1000) \
    X(CL_DEVICE_NAME, 0x102B) \
    X(CL_DEVICE_VERSION, 0x102F) \
    X(CL_DRIVER_VERSION, 0x102D) \
    X(CL_DEVICE_AVAILABLE, 0x1027) \
    X(CL_DEVICE_COMPILER_AVAILABLE, 0x1028) \
    X(CL_DEVICE_MAX_COMPUTE_UNITS, 0x1002) \
    X(CL_DEVICE_MAX_WORK_GROUP_SIZE, 0x1004) \
    X(CL_DEVICE_MAX_WORK_ITEM_SIZES, 0x1005) \
    X(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 0x1010) \
    X(CL_DEVICE_GLOBAL_MEM_SIZE, 0x101F) \
    X(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, 0x101E) \
    X(CL_DEVICE_LOCAL_MEM_SIZE, 0x1023) \
    X(CL_DEVICE_DOUBLE_FP_CONFIG, 0x1032) \
    X(CL_DEVICE_SINGLE_FP_CONFIG, 0x101B) \
    X(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, 0x1020) \
    X(CL_FP_DENORM, 1 << 0) \
    X(CL_FP_INF_NAN, 1 << 1) \
    X(CL_FP_ROUND_TO_NEAREST, 1 << 2) \
    X(CL_CONTEXT_PLATFORM, 0x1084) \
    X(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, 1 << 0) \
    X(CL_QUEUE_PROFILING_ENABLE, 1 << 1) \
    X(CL_QUEUE_CONTEXT, 0x1090) \
    X(CL_QUEUE_PROPERTIES, 0x1093) \
    X(CL_MEM_READ_WRITE, 1 << 0) \
    X(CL_MEM_ALLOC_HOST_PTR, 1 << 4) \
    X(CL_MEM_SIZE, 0x1102) \
    X(CL_MEM_CONTEXT, 0x1106) \
    X(CL_MAP_READ, 1 << 0) \
    X(CL_MAP_WRITE, 1 << 1) \
    X(CL_PROGRAM_BINARY_SIZES, 0x1165) \
    X(CL_PROGRAM_BINARIES, 0x1166) \
    X(CL_PROGRAM_KERNEL_NAMES, 0x1168) \
    X(CL_PROGRAM_BUILD_LOG, 0x1183) \
    X(CL_KERNEL_NUM_ARGS, 0x1191) \
    X(CL_EVENT_COMMAND_EXECUTION_STATUS, 0x11D3) \
    X(CL_PROFILING_COMMAND_END, 0x1283)

/* How every call that reads a property ends, and every call that queues a command. */
#define HST_OPENCL_INFO cl_uint, size_t, void *, size_t *
#define HST_OPENCL_EVENTS cl_uint, const cl_event *, cl_event *
/* Two origins, a region, and two pairs of pitches. */
#define HST_OPENCL_RECTANGLE \
    const size_t *, const size_t *, const size_t *, size_t, size_t, size_t, size_t

#define HST_OPENCL_FUNCTIONS(X) \
    X(cl_int, clGetPlatformIDs, (cl_uint, cl_platform_id *, cl_uint *)) \
    X(cl_int, clGetPlatformInfo, (cl_platform_id, HST_OPENCL_INFO)) \
    X(cl_int, clGetDeviceIDs, (cl_platform_id, cl_ulong, cl_uint, cl_device_id *, cl_uint *)) \
    X(cl_int, clGetDeviceInfo, (cl_device_id, HST_OPENCL_INFO)) \
    X(cl_context, clCreateContext, (const cl_context_properties *, cl_uint, const cl_device_id *, \
        void (*)(const char *, const void *, size_t, void *), void *, cl_int *)) \
    X(cl_int, clReleaseContext, (cl_context)) \
    X(cl_command_queue, clCreateCommandQueue, (cl_context, cl_device_id, cl_ulong, cl_int *)) \
    X(cl_int, clReleaseCommandQueue, (cl_command_queue)) \
    X(cl_int, clGetCommandQueueInfo, (cl_command_queue, HST_OPENCL_INFO)) \
    X(cl_int, clFlush, (cl_command_queue)) \
    X(cl_int, clFinish, (cl_command_queue)) \
    X(cl_mem, clCreateBuffer, (cl_context, cl_ulong, size_t, void *, cl_int *)) \
    X(cl_int, clReleaseMemObject, (cl_mem)) \
    X(cl_int, clGetMemObjectInfo, (cl_mem, HST_OPENCL_INFO)) \
    X(void *, clEnqueueMapBuffer, (cl_command_queue, cl_mem, cl_bool, cl_ulong, size_t, size_t, \
        HST_OPENCL_EVENTS, cl_int *)) \
    X(cl_int, clEnqueueUnmapMemObject, (cl_command_queue, cl_mem, void *, HST_OPENCL_EVENTS)) \
    X(cl_int, clEnqueueReadBuffer, (cl_command_queue, cl_mem, cl_bool, size_t, size_t, void *, \
        HST_OPENCL_EVENTS)) \
    X(cl_int, clEnqueueWriteBuffer, (cl_command_queue, cl_mem, cl_bool, size_t, size_t, \
        const void *, HST_OPENCL_EVENTS)) \
    X(cl_int, clEnqueueReadBufferRect, (cl_command_queue, cl_mem, cl_bool, HST_OPENCL_RECTANGLE, \
        void *, HST_OPENCL_EVENTS)) \
    X(cl_int, clEnqueueWriteBufferRect, (cl_command_queue, cl_mem, cl_bool, HST_OPENCL_RECTANGLE, \
        const void *, HST_OPENCL_EVENTS)) \
    X(cl_int, clEnqueueCopyBuffer, (cl_command_queue, cl_mem, cl_mem, size_t, size_t, size_t, \
        HST_OPENCL_EVENTS)) \
    X(cl_int, clEnqueueFillBuffer, (cl_command_queue, cl_mem, const void *, size_t, size_t, \
        size_t, HST_OPENCL_EVENTS)) \
    X(cl_int, clEnqueueMarkerWithWaitList, (cl_command_queue, HST_OPENCL_EVENTS)) \
    X(cl_int, clEnqueueBarrierWithWaitList, (cl_command_queue, HST_OPENCL_EVENTS)) \
    X(cl_int, clEnqueueNDRangeKernel, (cl_command_queue, cl_kernel, cl_uint, const size_t *, \
        const size_t *, const size_t *, HST_OPENCL_EVENTS)) \
    X(cl_int, clWaitForEvents, (cl_uint, const cl_event *)) \
    X(cl_int, clGetEventInfo, (cl_event, HST_OPENCL_INFO)) \
    X(cl_int, clGetEventProfilingInfo, (cl_event, HST_OPENCL_INFO)) \
    X(cl_int, clRetainEvent, (cl_event)) \
    X(cl_int, clReleaseEvent, (cl_event)) \
    X(cl_program, clCreateProgramWithSource, (cl_context, cl_uint, const char **, const size_t *, \
        cl_int *)) \
    X(cl_program, clCreateProgramWithBinary, (cl_context, cl_uint, const cl_device_id *, \
        const size_t *, const unsigned char **, cl_int *, cl_int *)) \
    X(cl_int, clBuildProgram, (cl_program, cl_uint, const cl_device_id *, const char *, \
        void (*)(cl_program, void *), void *)) \
    X(cl_int, clGetProgramInfo, (cl_program, HST_OPENCL_INFO)) \
    X(cl_int, clGetProgramBuildInfo, (cl_program, cl_device_id, HST_OPENCL_INFO)) \
    X(cl_int, clReleaseProgram, (cl_program)) \
    X(cl_kernel, clCreateKernel, (cl_program, const char *, cl_int *)) \
    X(cl_int, clGetKernelInfo, (cl_kernel, HST_OPENCL_INFO)) \
    X(cl_int, clSetKernelArg, (cl_kernel, cl_uint, size_t, const void *)) \
    X(cl_int, clReleaseKernel, (cl_kernel))
// clang-format on

#endif
