/* Compiling, loading and launching kernels. Every call is thread-safe, and all but a launch on a
 * stream are blocking. */
#ifndef HURSTLE_MODULE_H
#define HURSTLE_MODULE_H

#include <hurstle/device.h>

HST_BEGIN_DECLS

typedef struct hst_module hst_module;
typedef struct hst_kernel hst_kernel;

/* Compiles and loads kernels, through the disk cache.
 * source: CUDA C, OpenCL C or, for the CPU, C, whose calling convention is in docs/runtime.md.
 * options: NULL or the compiler's, split at spaces outside double quotes.
 * module: gets the module, which the caller frees.
 * Returns HST_COMPILE_ERROR with the compiler's log, or HST_UNSUPPORTED if there is no compiler. */
HST_API hst_status hst_module_compile(hst_device *device, const char *source, const char *options,
                                      hst_module **module, hst_error *error);

/* Loads compiled kernels.
 * image, size: PTX or a cubin, an OpenCL program binary, or a shared object for the CPU. It is
 *     code, and must be trusted as such. It is copied.
 * module: gets the module, which the caller frees.
 * Returns HST_INVALID for an image that is empty or cut off. */
HST_API hst_status hst_module_load(hst_device *device, const void *image, size_t size,
                                   hst_module **module, hst_error *error);

/* As hst_module_load, for the file at `path`.
 * Returns HST_IO_ERROR if it cannot be read. */
HST_API hst_status hst_module_load_file(hst_device *device, const char *path, hst_module **module,
                                        hst_error *error);

/* Returns the module's image, which it owns and which hst_module_load takes.
 * size: gets its length in bytes. */
HST_API const void *hst_module_image(const hst_module *module, size_t *size);

/* Returns the number of kernels. */
HST_API size_t hst_module_kernel_count(const hst_module *module);

/* Returns the name at `index` in alphabetical order, which the module owns, or NULL past the
 * end. */
HST_API const char *hst_module_kernel_name(const hst_module *module, size_t index);

/* Finds a kernel by its name.
 * kernel: gets the kernel, which the module owns.
 * Returns HST_INVALID, and lists the kernels, if there is none of that name. */
HST_API hst_status hst_module_kernel(hst_module *module, const char *name, hst_kernel **kernel,
                                     hst_error *error);

/* Frees a module and its kernels. Accepts NULL. Queued launches still complete; on CUDA this
 * call waits for the device. */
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

/* Queues a kernel.
 * launch: its grid and blocks.
 * arguments, count: in the order of its parameters.
 * stream: one of the module's device. With NULL the kernel is done when the call returns.
 * Returns HST_INVALID for a grid past the device's limits, or arguments that do not fit. */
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
