/* OpenCL programs and launches. The image is the driver's program binary. */
#include "device/opencl/driver.h"

#include <string.h>

static hst_status name_compiler(hst_device *device, char text[HST_COMPILER_TEXT_SIZE],
                                hst_error *error)
{
    const hst_opencl_device *card = device->state;
    if (!card->has_compiler)
        return HST_FAIL(error, HST_UNSUPPORTED, "the OpenCL driver of %s has no compiler",
                        device->name);
    hst_format(text, HST_COMPILER_TEXT_SIZE, "%s\n%s", card->driver, card->model);
    return HST_OK;
}

static hst_status build(hst_module *module, const char *options, hst_error *error)
{
    const hst_opencl_device *card = module->device->state;
    hst_status status =
        HST_OPENCL(error, clBuildProgram, module->native, 1, &card->id, options, NULL, NULL);
    if (status == HST_OK || !error)
        return status;
    size_t size = 0;
    hst_bytes log = {0};
    if (hst_opencl.clGetProgramBuildInfo(module->native, card->id, CL_PROGRAM_BUILD_LOG, 0, NULL,
                                         &size) == CL_SUCCESS &&
        hst_bytes_create(&log, size) &&
        hst_opencl.clGetProgramBuildInfo(module->native, card->id, CL_PROGRAM_BUILD_LOG, size,
                                         log.data, NULL) == CL_SUCCESS)
        hst_error_set(error, status, "%s:\n%s", error->message, log.data);
    hst_bytes_free(&log);
    return status;
}

static hst_status compile(hst_module *module, const char *source, const char *options,
                          hst_error *error)
{
    /* The driver splits the options itself, but every device refuses an open quote alike. */
    hst_argv argv = {0};
    hst_status status = hst_argv_split(&argv, options, error);
    hst_argv_free(&argv);
    HST_TRY(status);
    cl_int result = CL_SUCCESS;
    const char *text = *source ? source : "\n";
    module->native =
        hst_opencl.clCreateProgramWithSource(module->device->native, 1, &text, NULL, &result);
    HST_TRY(hst_opencl_check(result, "clCreateProgramWithSource", error));
    HST_TRY(build(module, options, error));
    size_t size = 0;
    HST_TRY(HST_OPENCL(error, clGetProgramInfo, module->native, CL_PROGRAM_BINARY_SIZES,
                       sizeof size, &size, NULL));
    if (!hst_bytes_create(&module->image, size))
        return HST_FAIL_MEMORY(error, "a compiled image");
    return HST_OPENCL(error, clGetProgramInfo, module->native, CL_PROGRAM_BINARIES,
                      sizeof module->image.data, &module->image.data, NULL);
}

static hst_status add_kernels(hst_module *module, hst_error *error)
{
    size_t size = 0;
    HST_TRY(HST_OPENCL(error, clGetProgramInfo, module->native, CL_PROGRAM_KERNEL_NAMES, 0, NULL,
                       &size));
    hst_bytes names;
    if (!hst_bytes_create(&names, size))
        return HST_FAIL_MEMORY(error, "a module's kernels");
    hst_status status = HST_OPENCL(error, clGetProgramInfo, module->native, CL_PROGRAM_KERNEL_NAMES,
                                   size + 1, names.data, NULL);
    for (const char *name = names.data; status == HST_OK && *name; name += strspn(name, ";")) {
        hst_kernel *kernel = NULL;
        size_t length = strcspn(name, ";");
        status = hst_module_add_kernel(module, name, length, &kernel, error);
        name += length;
    }
    hst_bytes_free(&names);
    return status;
}

static hst_status load(hst_module *module, hst_error *error)
{
    if (!module->native) {
        const hst_opencl_device *card = module->device->state;
        const unsigned char *binary = (const unsigned char *)module->image.data;
        cl_int result = CL_SUCCESS;
        module->native = hst_opencl.clCreateProgramWithBinary(
            module->device->native, 1, &card->id, &module->image.size, &binary, NULL, &result);
        HST_TRY(hst_opencl_check(result, "clCreateProgramWithBinary", error));
        HST_TRY(build(module, "", error));
    }
    return add_kernels(module, error);
}

static hst_status bind(hst_kernel *kernel, hst_error *error)
{
    cl_int result = CL_SUCCESS;
    if (!kernel->native)
        kernel->native = hst_opencl.clCreateKernel(kernel->module->native, kernel->name, &result);
    HST_TRY(hst_opencl_check(result, "clCreateKernel", error));
    cl_uint count = 0;
    HST_TRY(HST_OPENCL(error, clGetKernelInfo, kernel->native, CL_KERNEL_NUM_ARGS, sizeof count,
                       &count, NULL));
    kernel->parameter_count = (int)count;
    return HST_OK;
}

static hst_status set_argument(const hst_kernel *kernel, size_t index, size_t size,
                               const void *value, hst_error *error)
{
    hst_status status =
        HST_OPENCL(error, clSetKernelArg, kernel->native, (cl_uint)index, size, value);
    if (status != HST_OK && error)
        hst_error_set(error, status, "argument %zu of %s has %zu bytes: %s", index, kernel->name,
                      size, error->message);
    return status;
}

static hst_status enqueue(const hst_kernel *kernel, const hst_launch *launch,
                          const hst_argument *arguments, size_t count, hst_stream *stream,
                          hst_error *error)
{
    for (size_t i = 0; i < count; i++)
        HST_TRY(set_argument(kernel, i, arguments[i].size, arguments[i].value, error));
    if (launch->shared_bytes)
        HST_TRY(set_argument(kernel, count, launch->shared_bytes, NULL, error));
    size_t global[3];
    size_t local[3];
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = (size_t)launch->block[axis];
        global[axis] = (size_t)launch->grid[axis] * local[axis];
    }
    hst_status status = HST_OPENCL(error, clEnqueueNDRangeKernel, stream->native, kernel->native, 3,
                                   NULL, global, local, 0, NULL, NULL);
    if (status != HST_OK && error)
        hst_error_set(error, status, "cannot launch %s: %s", kernel->name, error->message);
    return status;
}

/* Arguments are state of the kernel object until it is queued, so launches take turns. */
static hst_status launch_kernel(hst_kernel *kernel, const hst_launch *launch,
                                const hst_argument *arguments, size_t count, hst_stream *stream,
                                hst_error *error)
{
    hst_lock(&kernel->lock);
    hst_status status = enqueue(kernel, launch, arguments, count, stream, error);
    hst_unlock(&kernel->lock);
    return hst_opencl_submit(stream, status, error);
}

static void unload(hst_module *module)
{
    for (size_t i = 0; i < module->kernel_count; i++)
        if (module->kernels[i].native)
            hst_opencl.clReleaseKernel(module->kernels[i].native);
    hst_opencl.clReleaseProgram(module->native);
}

const hst_module_calls hst_opencl_modules = {
    .compiler = name_compiler,
    .compile = compile,
    .load = load,
    .bind = bind,
    .launch = launch_kernel,
    .unload = unload,
};
