/* CUDA modules and launches. */
#include "device/cuda/driver.h"
#include "device/cuda/image.h"
#include "device/cuda/nvrtc.h"

#include <string.h>

static hst_status choose_target(const hst_device *device, hst_nvrtc_target *target,
                                hst_error *error)
{
    const hst_cuda_device *card = device->state;
    return hst_nvrtc_choose(10 * card->major + card->minor, card->driver_version / 1000, target,
                            error);
}

static hst_status name_compiler(hst_device *device, char text[HST_COMPILER_TEXT_SIZE],
                                hst_error *error)
{
    hst_nvrtc_target target;
    HST_TRY(choose_target(device, &target, error));
    hst_nvrtc_name(&target, text, HST_COMPILER_TEXT_SIZE);
    return HST_OK;
}

static void name_target(const hst_device *device, char text[HST_COMPILER_TEXT_SIZE])
{
    const hst_cuda_device *card = device->state;
    hst_format(text, HST_COMPILER_TEXT_SIZE, "sm_%d%d", card->major, card->minor);
}

static hst_status compile(hst_module *module, const char *source, const char *options,
                          hst_error *error)
{
    hst_nvrtc_target target;
    HST_TRY(choose_target(module->device, &target, error));
    return hst_nvrtc_compile(&target, source, options, &module->image, error);
}

static hst_status load(hst_module *module, hst_error *error)
{
    HST_TRY(hst_cuda_read_image(module, error));
    char log[HST_MESSAGE_SIZE] = "";
    CUjit_option names[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    /* An option's value takes the place of a pointer. */
    void *values[2] = {log};
    memcpy(&values[1], &(uintptr_t){sizeof log - 1}, sizeof values[1]);
    CUmodule loaded = NULL;
    hst_status status = HST_CUDA(module->device, error, cuModuleLoadDataEx, &loaded,
                                 module->image.data, 2, names, values);
    if (status == HST_OK)
        module->native = loaded;
    else if (error && log[0])
        hst_error_set(error, status, "%s:\n%s", error->message, log);
    return status;
}

static hst_status bind(hst_kernel *kernel, hst_error *error)
{
    hst_device *device = kernel->module->device;
    CUfunction function = NULL;
    int shared_limit = 0;
    HST_TRY(HST_CUDA(device, error, cuModuleGetFunction, &function, kernel->module->native,
                     kernel->name));
    HST_TRY(HST_CUDA(device, error, cuFuncGetAttribute, &kernel->max_threads,
                     CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
    HST_TRY(HST_CUDA(device, error, cuFuncGetAttribute, &shared_limit,
                     CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, function));
    atomic_store(&kernel->shared_limit, shared_limit);
    kernel->native = function;
    return HST_OK;
}

/* With the kernel's lock held, so that the limit only ever rises. */
static hst_status raise_shared_limit(hst_kernel *kernel, int bytes, hst_error *error)
{
    hst_device *device = kernel->module->device;
    if (bytes <= atomic_load(&kernel->shared_limit))
        return HST_OK;
    int fixed = 0;
    HST_TRY(HST_CUDA(device, error, cuFuncGetAttribute, &fixed, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
                     kernel->native));
    if (bytes > device->limits.max_shared_bytes - fixed)
        return HST_FAIL(
            error, HST_INVALID, "%s asks for %d shared bytes beside its own %d, but %s has %lld",
            kernel->name, bytes, fixed, device->name, (long long)device->limits.max_shared_bytes);
    HST_TRY(HST_CUDA(device, error, cuFuncSetAttribute, kernel->native,
                     CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes));
    atomic_store(&kernel->shared_limit, bytes);
    return HST_OK;
}

static hst_status launch_kernel(hst_kernel *kernel, const hst_launch *launch,
                                const hst_argument *arguments, size_t count, hst_stream *stream,
                                hst_error *error)
{
    int shared = (int)launch->shared_bytes;
    if (shared > atomic_load(&kernel->shared_limit)) {
        hst_lock(&kernel->lock);
        hst_status raised = raise_shared_limit(kernel, shared, error);
        hst_unlock(&kernel->lock);
        HST_TRY(raised);
    }
    void *values[HST_MAX_ARGUMENTS];
    for (size_t i = 0; i < count; i++)
        values[i] = (void *)arguments[i].value;
    const int64_t *grid = launch->grid;
    const int64_t *block = launch->block;
    hst_status status =
        HST_CUDA(stream->device, error, cuLaunchKernel, kernel->native, (unsigned)grid[0],
                 (unsigned)grid[1], (unsigned)grid[2], (unsigned)block[0], (unsigned)block[1],
                 (unsigned)block[2], (unsigned)shared, stream->native, count ? values : NULL, NULL);
    if (status != HST_OK && error)
        hst_error_set(error, status, "cannot launch %s: %s", kernel->name, error->message);
    return status;
}

/* Nothing says that unloading waits for the module's queued launches. */
static void unload(hst_module *module)
{
    HST_CUDA_RESULT(module->device, cuCtxSynchronize, );
    HST_CUDA_RESULT(module->device, cuModuleUnload, module->native);
}

const hst_module_calls hst_cuda_modules = {
    .compiler = name_compiler,
    .target = name_target,
    .compile = compile,
    .load = load,
    .bind = bind,
    .launch = launch_kernel,
    .unload = unload,
};
