/* Compiling, loading and launching kernels. Every call is thread-safe, and all but a launch on a
 * stream are blocking. */
#ifndef HURSTLE_MODULE_H
#define HURSTLE_MODULE_H

#include <hurstle/device.h>

HST_BEGIN_DECLS

typedef struct hst_module hst_module;
typedef struct hst_kernel hst_kernel;

/* Compiles CUDA C, OpenCL C or, for the CPU, C (docs/runtime.md has its calling convention),
 * through the disk cache. `options` is NULL or the compiler's, split at spaces outside double
 * quotes. The caller frees the module. HST_COMPILE_ERROR carries the compiler's log. */
HST_API hst_status hst_module_compile(hst_device *device, const char *source, const char *options,
                                      hst_module **module, hst_error *error);

/* Loads PTX or a cubin, an OpenCL program binary, or a shared object for the CPU. It is code, and
 * must be trusted as such. The image is copied. */
HST_API hst_status hst_module_load(hst_device *device, const void *image, size_t size,
                                   hst_module **module, hst_error *error);
HST_API hst_status hst_module_load_file(hst_device *device, const char *path, hst_module **module,
                                        hst_error *error);

/* The module's image, which it owns and which hst_module_load takes. */
HST_API const void *hst_module_image(const hst_module *module, size_t *size);

/* The kernels' names in alphabetical order, owned by the module; NULL past the end. */
HST_API size_t hst_module_kernel_count(const hst_module *module);
HST_API const char *hst_module_kernel_name(const hst_module *module, size_t index);

/* The kernel belongs to the module. */
HST_API hst_status hst_module_kernel(hst_module *module, const char *name, hst_kernel **kernel,
                                     hst_error *error);

/* Accepts NULL. Queued launches still complete; on CUDA this call waits for the device. */
HST_API void hst_module_free(hst_module *module);

/* A size of 0 means 1. */
typedef struct hst_launch {
    int64_t grid[3];     /* blocks */
    int64_t block[3];    /* threads in a block */
    size_t shared_bytes; /* CUDA's dynamic shared memory; on OpenCL, unless 0, one more __local
                            argument after the others; on the CPU, scratch for each block */
} hst_launch;

/* A buffer, or else `size` bytes passed by value and read before the launch returns. */
typedef struct hst_argument {
    hst_buffer *buffer;
    const void *value;
    size_t size;
} hst_argument;

/* Queues the kernel on `stream`; with NULL it is done when the call returns. */
HST_API hst_status hst_kernel_launch(hst_kernel *kernel, const hst_launch *launch,
                                     const hst_argument *arguments, size_t count,
                                     hst_stream *stream, hst_error *error);

/* For HST_SCOPED. */
static inline void hst_module_cleanup(hst_module **module)
{
    hst_module_free(*module);
}

HST_END_DECLS

#endif
