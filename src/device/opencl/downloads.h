/* Downloads that may not have finished. A driver may take an upload's bytes when it is queued, as
 * NVIDIA's does, so an upload has to wait for any earlier download into the same host memory. */
#ifndef HST_DEVICE_OPENCL_DOWNLOADS_H
#define HST_DEVICE_OPENCL_DOWNLOADS_H

#include "device/opencl/driver.h"

/* Notes a download that has just been queued, and takes its event. */
hst_status hst_opencl_note_download(const hst_transfer *transfer, cl_event done, hst_error *error);

hst_status hst_opencl_await_downloads(const hst_transfer *upload, hst_error *error);

#endif
