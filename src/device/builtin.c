#include "device/builtin.h"

#include "base/error.h"
#include "device/backend.h"

#include <stdlib.h>
#include <string.h>

/* A device's list only grows at its head, so it is read without a lock. */
struct hst_builtin {
    struct hst_builtin *next;
    const char *source;
    hst_module *module;
    char defines[];
};

static hst_module *find(hst_device *device, const char *source, const char *defines)
{
    for (struct hst_builtin *entry = atomic_load(&device->builtins); entry; entry = entry->next)
        if (entry->source == source && strcmp(entry->defines, defines) == 0)
            return entry->module;
    return NULL;
}

static hst_status add(hst_device *device, const char *source, const char *defines,
                      hst_module **module, hst_error *error)
{
    const char *standard = device->limits.kind == HST_DEVICE_OPENCL ? "-cl-std=CL1.2 " : "";
    size_t length = strlen(defines);
    size_t options_size = strlen(standard) + length + 1;
    struct hst_builtin *entry = malloc(sizeof *entry + length + 1);
    char *options = malloc(options_size);
    hst_status status = entry && options ? HST_OK : HST_FAIL_MEMORY(error, "a module");
    if (status == HST_OK) {
        hst_format(options, options_size, "%s%s", standard, defines);
        status = hst_module_compile_embedded(device, source, options, module, error);
    }
    free(options);
    if (status != HST_OK) {
        free(entry);
        return status;
    }
    entry->next = atomic_load(&device->builtins);
    entry->source = source;
    entry->module = *module;
    memcpy(entry->defines, defines, length + 1);
    atomic_store(&device->builtins, entry);
    return HST_OK;
}

hst_status hst_builtin_kernel(hst_device *device, const char *source, const char *defines,
                              const char *name, hst_kernel **kernel, hst_error *error)
{
    HST_TRY(hst_device_check(device, error));
    if (!defines)
        defines = "";
    hst_module *module = find(device, source, defines);
    if (!module) {
        hst_lock(&device->builtin_lock);
        module = find(device, source, defines);
        hst_status status = module ? HST_OK : add(device, source, defines, &module, error);
        hst_unlock(&device->builtin_lock);
        HST_TRY(status);
    }
    return hst_module_kernel(module, name, kernel, error);
}
