/* The parts of the CPU's table. */
#ifndef HST_DEVICE_CPU_CPU_H
#define HST_DEVICE_CPU_CPU_H

#include "device/backend.h"

extern const hst_stream_calls hst_cpu_streams;
extern const hst_module_calls hst_cpu_modules;

#endif
