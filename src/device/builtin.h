/* The library's own embedded kernels. */
#ifndef HST_DEVICE_BUILTIN_H
#define HST_DEVICE_BUILTIN_H

#include <hurstle/module.h>

/* Compiles `source` once for each device and `defines` (such as "-DA=1 -DB=2", or NULL), through
 * the disk cache, and keeps it for the life of the process. The source is known by its address, so
 * it must be static. Thread-safe. */
hst_status hst_builtin_kernel(hst_device *device, const char *source, const char *defines,
                              const char *name, hst_kernel **kernel, hst_error *error);

/* As hst_module_compile, for source that is embedded in the library. That reads no file, whatever
 * it includes for the host's build, so it is always cached. */
hst_status hst_module_compile_embedded(hst_device *device, const char *source, const char *options,
                                       hst_module **module, hst_error *error);

#endif
