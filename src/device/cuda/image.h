/* Reading the kernels of PTX or a cubin. */
#ifndef HST_DEVICE_CUDA_IMAGE_H
#define HST_DEVICE_CUDA_IMAGE_H

#include "device/backend.h"

/* Adds the kernels of the module's image, with their parameters' sizes where those are understood.
 * It refuses an image that is neither, or a cubin that is cut off. It needs no driver. */
hst_status hst_cuda_read_image(hst_module *module, hst_error *error);

#endif
