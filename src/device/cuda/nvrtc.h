/* NVRTC, opened at run time. It needs no driver. */
#ifndef HST_DEVICE_CUDA_NVRTC_H
#define HST_DEVICE_CUDA_NVRTC_H

#include "base/text.h"

typedef struct hst_nvrtc_target {
    const struct hst_nvrtc *compiler;
    int architecture; /* such as 90 */
    bool is_ptx;      /* for a card newer than the compiler, whose driver finishes the job */
} hst_nvrtc_target;

/* Picks the newest NVRTC whose code a driver for CUDA `driver_major` runs on the architecture. */
hst_status hst_nvrtc_choose(int architecture, int driver_major, hst_nvrtc_target *target,
                            hst_error *error);

/* Its version and target, and on a second line what tells one build of it from another. */
void hst_nvrtc_name(const hst_nvrtc_target *target, char *text, size_t size);

/* The caller frees the image, also after a failure. */
hst_status hst_nvrtc_compile(const hst_nvrtc_target *target, const char *source,
                             const char *options, hst_bytes *image, hst_error *error);

/* Compiles CUDA C to a cubin for an architecture such as 90, and discards it. HST_UNSUPPORTED where
 * there is no NVRTC that knows the architecture. */
hst_status hst_nvrtc_check(const char *source, const char *options, int architecture,
                           hst_error *error);

#endif
