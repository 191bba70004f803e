/* NVRTC, opened at run time. It needs no driver. */
#ifndef HST_DEVICE_CUDA_NVRTC_H
#define HST_DEVICE_CUDA_NVRTC_H

#include <hurstle/status.h>

/* Compiles CUDA C to a cubin for an architecture such as 90, and discards it. HST_UNSUPPORTED where
 * there is no NVRTC that knows the architecture. */
hst_status hst_nvrtc_check(const char *source, const char *options, int architecture,
                           hst_error *error);

#endif
