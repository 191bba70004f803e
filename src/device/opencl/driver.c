#include "device/opencl/driver.h"

#include "base/library.h"

hst_opencl_functions hst_opencl;

#define IMPORT(result, name, parameters) {#name, offsetof(hst_opencl_functions, name)},
static const hst_import imports[] = {HST_OPENCL_FUNCTIONS(IMPORT)};

#define NAME(name, value) {name, #name},
static const struct {
    cl_int result;
    const char *name;
} errors[] = {HST_OPENCL_ERRORS(NAME)};

hst_status hst_opencl_load(hst_error *error)
{
    hst_library library;
    hst_error failure;
    if (hst_library_open("libOpenCL.so.1", &library, &failure) != HST_OK)
        return HST_FAIL(error, HST_UNSUPPORTED,
                        "no OpenCL loader (%s); install ocl-icd-libopencl1, and your GPU's OpenCL "
                        "driver or pocl-opencl-icd",
                        failure.message);
    /* A preloaded checker such as Oclgrind takes the loader's place. */
    hst_library program;
    if (hst_library_open(NULL, &program, NULL) == HST_OK &&
        hst_library_import(&program, imports, sizeof imports / sizeof *imports, &hst_opencl,
                           NULL) == HST_OK)
        return HST_OK;
    if (hst_library_import(&library, imports, sizeof imports / sizeof *imports, &hst_opencl,
                           &failure) != HST_OK)
        return HST_FAIL(error, HST_UNSUPPORTED,
                        "the OpenCL loader is too old (%s); install one for OpenCL 1.2 or later",
                        failure.message);
    return HST_OK;
}

/* CL_INVALID_COMMAND_QUEUE and CL_OUT_OF_RESOURCES are how some drivers report a kernel's fault. */
static hst_status status_of(cl_int result)
{
    switch (result) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
        return HST_OUT_OF_MEMORY;
    case CL_BUILD_PROGRAM_FAILURE:
    case CL_INVALID_BUILD_OPTIONS:
        return HST_COMPILE_ERROR;
    case CL_COMPILER_NOT_AVAILABLE:
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_PROFILING_INFO_NOT_AVAILABLE:
        return HST_UNSUPPORTED;
    case CL_INVALID_COMMAND_QUEUE:
        return HST_DEVICE_FAULT;
    default:
        return result <= CL_INVALID_VALUE && result >= CL_INVALID_PROPERTY ? HST_INVALID
                                                                           : HST_DEVICE_FAULT;
    }
}

hst_status hst_opencl_check(cl_int result, const char *call, hst_error *error)
{
    if (result == CL_SUCCESS)
        return HST_OK;
    for (size_t i = 0; i < sizeof errors / sizeof *errors; i++)
        if (errors[i].result == result)
            return HST_FAIL(error, status_of(result), "%s failed with %s", call, errors[i].name);
    return HST_FAIL(error, status_of(result), "%s failed with OpenCL error %d", call, result);
}
