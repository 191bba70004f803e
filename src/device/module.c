/* Compiling through the cache, loading, and finding kernels by name. */
#include "base/context.h"
#include "base/error.h"
#include "base/file.h"
#include "device/backend.h"
#include "device/builtin.h"
#include "device/cache.h"
#include "device/cacheable.h"

#include <stdlib.h>
#include <string.h>

static const hst_module_calls *calls_of(const hst_module *module)
{
    return module->device->backend->modules;
}

hst_status hst_module_add_kernel(hst_module *module, const char *name, size_t length,
                                 hst_kernel **kernel, hst_error *error)
{
    hst_kernel *kernels = realloc(module->kernels, (module->kernel_count + 1) * sizeof *kernels);
    if (!kernels)
        return HST_FAIL_MEMORY(error, "a module's kernels");
    module->kernels = kernels;
    char *copy = strndup(name, length);
    if (!copy)
        return HST_FAIL_MEMORY(error, "a module's kernels");
    *kernel = &kernels[module->kernel_count++];
    **kernel = (hst_kernel){.module = module, .name = copy, .parameter_count = -1};
    return HST_OK;
}

static void empty(hst_module *module)
{
    if (module->native)
        calls_of(module)->unload(module);
    for (size_t i = 0; i < module->kernel_count; i++) {
        free(module->kernels[i].name);
        free(module->kernels[i].parameter_sizes);
    }
    free(module->kernels);
    hst_bytes_free(&module->image);
    module->native = NULL;
    module->kernels = NULL;
    module->kernel_count = 0;
}

void hst_module_free(hst_module *module)
{
    if (!module || hst_device_check(module->device, NULL) != HST_OK ||
        atomic_fetch_sub(&module->references, 1) > 1)
        return;
    empty(module);
    free(module);
}

static hst_status begin(hst_device *device, hst_module **module, hst_error *error)
{
    if (!module)
        return HST_FAIL_NULL(error, "the place for the module");
    *module = NULL;
    HST_TRY(hst_device_check(device, error));
    *module = calloc(1, sizeof **module);
    if (!*module)
        return HST_FAIL_MEMORY(error, "a module");
    (*module)->device = device;
    atomic_init(&(*module)->references, 1);
    return HST_OK;
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const hst_kernel *)a)->name, ((const hst_kernel *)b)->name);
}

static hst_status end(hst_module **made, hst_status status)
{
    hst_module *module = *made;
    if (status != HST_OK) {
        hst_module_free(module);
        *made = NULL;
        return status;
    }
    if (module->kernel_count > 0)
        qsort(module->kernels, module->kernel_count, sizeof *module->kernels, by_name);
    for (size_t i = 0; i < module->kernel_count; i++)
        hst_mutex_init(&module->kernels[i].lock);
    return HST_OK;
}

static bool load_cached(hst_module *module, const hst_digest *key)
{
    if (!hst_cache_load(key, &module->image))
        return false;
    module->was_cached = calls_of(module)->load(module, NULL) == HST_OK;
    if (!module->was_cached)
        empty(module);
    return module->was_cached;
}

typedef struct compilation {
    hst_module *module;
    const char *source;
    const char *options;
    bool is_cacheable;
} compilation;

static hst_status compile_through_cache(void *arguments, hst_error *error)
{
    const compilation *task = arguments;
    hst_module *module = task->module;
    const hst_module_calls *calls = calls_of(module);
    char target[HST_COMPILER_TEXT_SIZE] = "";
    char compiler[HST_COMPILER_TEXT_SIZE] = "";
    if (calls->target)
        calls->target(module->device, target);
    hst_error missing;
    hst_status status = calls->compiler(module->device, compiler, &missing);
    hst_digest key = hst_cache_code_key(target, compiler, task->source, task->options);
    if (status != HST_OK) {
        bool is_cached = task->is_cacheable && calls->target && hst_cache_find_any_compiler(&key) &&
                         load_cached(module, &key);
        return is_cached ? HST_OK : HST_FAIL(error, status, "%s", missing.message);
    }
    if (task->is_cacheable && load_cached(module, &key))
        return HST_OK;
    HST_TRY(calls->compile(module, task->source, task->options, error));
    HST_TRY(calls->load(module, error));
    if (task->is_cacheable && module->image.size > 0)
        hst_cache_store(&key, &module->image);
    return HST_OK;
}

/* NVRTC and OpenCL's compilers run in this process, and recurse deeply. */
static hst_status compile(hst_module *module, const char *source, const char *options,
                          bool is_cacheable, hst_error *error)
{
    enum { COMPILER_STACK_BYTES = 2 << 20 };
    compilation task = {module, source, options, is_cacheable};
    return hst_call_in_context(COMPILER_STACK_BYTES, compile_through_cache, &task, error);
}

hst_status hst_module_compile(hst_device *device, const char *source, const char *options,
                              hst_module **module, hst_error *error)
{
    HST_TRY(begin(device, module, error));
    if (!source)
        return end(module, HST_FAIL_NULL(error, "the source"));
    if (!options)
        options = "";
    return end(module,
               compile(*module, source, options, hst_is_self_contained(source, options), error));
}

hst_status hst_module_compile_embedded(hst_device *device, const char *source, const char *options,
                                       hst_module **module, hst_error *error)
{
    HST_TRY(begin(device, module, error));
    return end(module, compile(*module, source, options, true, error));
}

static hst_status load(hst_module *module, hst_error *error)
{
    if (module->image.size == 0)
        return HST_FAIL(error, HST_INVALID, "the image is empty");
    return calls_of(module)->load(module, error);
}

hst_status hst_module_load(hst_device *device, const void *image, size_t size, hst_module **module,
                           hst_error *error)
{
    HST_TRY(begin(device, module, error));
    if (!image)
        return end(module, HST_FAIL_NULL(error, "the image"));
    if (!hst_bytes_append(&(*module)->image, image, size))
        return end(module, HST_FAIL_MEMORY(error, "the image"));
    return end(module, load(*module, error));
}

hst_status hst_module_load_file(hst_device *device, const char *path, hst_module **module,
                                hst_error *error)
{
    HST_TRY(begin(device, module, error));
    if (!path)
        return end(module, HST_FAIL_NULL(error, "the path"));
    hst_status status = hst_file_read(path, &(*module)->image, error);
    if (status != HST_OK)
        return end(module, status);
    status = load(*module, error);
    if (status != HST_OK && error)
        hst_error_set(error, status, "%s: %s", path, error->message);
    return end(module, status);
}

const void *hst_module_image(const hst_module *module, size_t *size)
{
    if (size)
        *size = module ? module->image.size : 0;
    return module ? module->image.data : NULL;
}

size_t hst_module_kernel_count(const hst_module *module)
{
    return module ? module->kernel_count : 0;
}

const char *hst_module_kernel_name(const hst_module *module, size_t index)
{
    return module && index < module->kernel_count ? module->kernels[index].name : NULL;
}

static hst_status refuse_name(const hst_module *module, const char *name, hst_error *error)
{
    char names[HST_MESSAGE_SIZE] = " none";
    for (size_t i = 0, length = 0; i < module->kernel_count; i++) {
        if (!hst_format(names + length, sizeof names - length, "%s %s", i ? "," : "",
                        module->kernels[i].name))
            break;
        length += strlen(names + length);
    }
    bool may_be_mangled = module->device->limits.kind == HST_DEVICE_CUDA && strstr(names, " _Z");
    return HST_FAIL(error, HST_INVALID, "the module has no kernel '%s'%s; it has%s", name,
                    may_be_mangled ? " (is it declared extern \"C\"?)" : "", names);
}

static hst_status bind(hst_kernel *kernel, hst_error *error)
{
    if (atomic_load(&kernel->is_bound))
        return HST_OK;
    hst_lock(&kernel->lock);
    hst_status status =
        atomic_load(&kernel->is_bound) ? HST_OK : calls_of(kernel->module)->bind(kernel, error);
    atomic_store(&kernel->is_bound, status == HST_OK);
    hst_unlock(&kernel->lock);
    return status;
}

hst_status hst_module_kernel(hst_module *module, const char *name, hst_kernel **kernel,
                             hst_error *error)
{
    if (!kernel)
        return HST_FAIL_NULL(error, "the place for the kernel");
    *kernel = NULL;
    if (!module || !name)
        return HST_FAIL_NULL(error, module ? "the kernel's name" : "the module");
    HST_TRY(hst_device_check(module->device, error));
    for (size_t i = 0; i < module->kernel_count; i++) {
        if (strcmp(module->kernels[i].name, name) == 0) {
            HST_TRY(bind(&module->kernels[i], error));
            *kernel = &module->kernels[i];
            return HST_OK;
        }
    }
    return refuse_name(module, name, error);
}
