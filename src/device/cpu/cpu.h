/* The parts of the CPU's table. */
#ifndef HST_DEVICE_CPU_CPU_H
#define HST_DEVICE_CPU_CPU_H

#include "device/backend.h"
#include "device/cpu/level.h"

extern const hst_stream_calls hst_cpu_streams;
extern const hst_module_calls hst_cpu_modules;

/* Compiles a module for a level that this processor need not have. The caller frees the image. */
hst_status hst_cpu_compile(hst_level level, const char *source, const char *options,
                           hst_bytes *image, hst_error *error);

#endif
