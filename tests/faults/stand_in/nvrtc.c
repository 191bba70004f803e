/* A stand-in for NVRTC. Its PTX has no code, only an entry for each kernel of the source: a
 * function that returns void, with KERNEL or __global__ before it in its declaration. */
#include "device/cuda/driver.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DECLARE(result, name, parameters) result name parameters;
HST_NVRTC_FUNCTIONS(DECLARE)

enum { PTX_SIZE = 4096 };

struct _nvrtcProgram {
    char ptx[PTX_SIZE];
};

nvrtcResult nvrtcVersion(int *major, int *minor)
{
    *major = 13;
    *minor = 0;
    return NVRTC_SUCCESS;
}

const char *nvrtcGetErrorString(nvrtcResult result)
{
    return result == NVRTC_ERROR_OUT_OF_MEMORY ? "NVRTC_ERROR_OUT_OF_MEMORY" : "another error";
}

nvrtcResult nvrtcGetNumSupportedArchs(int *count)
{
    *count = 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetSupportedArchs(int *architectures)
{
    *architectures = 90;
    return NVRTC_SUCCESS;
}

static bool is_kernel(const char *source, const char *at)
{
    const char *start = at;
    while (start > source && !strchr(";{}#", start[-1]))
        start--;
    size_t size = (size_t)(at - start);
    return memmem(start, size, "KERNEL", 6) || memmem(start, size, "__global__", 10);
}

nvrtcResult nvrtcCreateProgram(nvrtcProgram *program, const char *source, const char *name,
                               int count, const char *const *headers, const char *const *names)
{
    (void)count;
    (void)headers;
    (void)names;
    *program = malloc(sizeof **program);
    if (!*program)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    char *ptx = (*program)->ptx;
    snprintf(ptx, PTX_SIZE, ".version 9.0 // %s\n", name);
    for (const char *at = source; (at = strstr(at, "void ")); at++)
        if (is_kernel(source, at))
            snprintf(ptx + strlen(ptx), PTX_SIZE - strlen(ptx), ".entry %.*s;\n",
                     (int)strcspn(at + 5, "("), at + 5);
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram *program)
{
    free(*program);
    *program = NULL;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char *const *options)
{
    (void)program;
    (void)count;
    (void)options;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t *size)
{
    (void)program;
    *size = 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char *log)
{
    (void)program;
    *log = '\0';
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t *size)
{
    (void)program;
    *size = 0;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char *cubin)
{
    return nvrtcGetProgramLog(program, cubin);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t *size)
{
    *size = strlen(program->ptx) + 1;
    return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char *ptx)
{
    memcpy(ptx, program->ptx, strlen(program->ptx) + 1);
    return NVRTC_SUCCESS;
}
