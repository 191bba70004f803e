/* Listing, opening and describing CUDA devices. The driver itself honours CUDA_VISIBLE_DEVICES. */
#include "base/size.h"
#include "device/cuda/driver.h"

#include <stdlib.h>

static hst_status count_devices(int *count, hst_error *error)
{
    HST_TRY(hst_cuda_start(error));
    HST_TRY(HST_CUDA_PLAIN(error, cuDeviceGetCount, count));
    if (*count == 0)
        return HST_FAIL(error, HST_UNSUPPORTED, "no CUDA device: the driver lists none");
    return HST_OK;
}

static bool is_gpu(int index)
{
    (void)index;
    return true;
}

static hst_status read_limits(hst_device *device, hst_cuda_device *card, hst_error *error)
{
    int block[3] = {0};
    int grid[3] = {0};
    int shared = 0;
    int shared_on_request = 0;
    int cache = 0;
    const struct {
        CUdevice_attribute name;
        int *value;
    } attributes[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &card->major},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &card->minor},
        {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, &device->limits.max_threads},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &device->limits.multiprocessors},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, &block[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, &block[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, &block[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &grid[0]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &grid[1]},
        {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &grid[2]},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, &shared},
        {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &shared_on_request},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, &cache},
    };
    for (size_t i = 0; i < sizeof attributes / sizeof *attributes; i++)
        HST_TRY(HST_CUDA_PLAIN(error, cuDeviceGetAttribute, attributes[i].value, attributes[i].name,
                               card->handle));
    size_t total = 0;
    HST_TRY(HST_CUDA_PLAIN(error, cuDeviceTotalMem_v2, &total, card->handle));
    for (int axis = 0; axis < 3; axis++) {
        device->max_block[axis] = block[axis];
        device->max_grid[axis] = grid[axis];
    }
    device->total_bytes = (int64_t)total;
    device->limits.is_gpu = true;
    device->limits.has_f64 = true;
    device->limits.max_shared_bytes = hst_max(shared, shared_on_request);
    device->limits.cache_bytes = cache;
    device->limits.max_buffer_bytes = (int64_t)total;
    return HST_OK;
}

/* The default stream's native handle stays NULL, which these entry points take for the legacy one.
 */
static hst_status open_device(hst_device *device, hst_error *error)
{
    hst_cuda_device card = {0};
    CUcontext context = NULL;
    HST_TRY(HST_CUDA_PLAIN(error, cuDeviceGet, &card.handle, device->index));
    HST_TRY(HST_CUDA_PLAIN(error, cuDriverGetVersion, &card.driver_version));
    HST_TRY(read_limits(device, &card, error));
    HST_TRY(HST_CUDA_PLAIN(error, cuDevicePrimaryCtxRetain, &context, card.handle));
    hst_cuda_device *kept = malloc(sizeof *kept);
    if (!kept)
        return HST_FAIL_MEMORY(error, "a device");
    *kept = card;
    device->state = kept;
    device->native = context;
    return HST_OK;
}

static hst_status describe(hst_device *device, hst_device_info *info, hst_error *error)
{
    const hst_cuda_device *card = device->state;
    size_t free_bytes = 0;
    size_t total = 0;
    HST_TRY(HST_CUDA_PLAIN(error, cuDeviceGetName, info->model, (int)sizeof info->model - 1,
                           card->handle));
    HST_TRY(HST_CUDA(device, error, cuMemGetInfo_v2, &free_bytes, &total));
    info->free_bytes = (int64_t)free_bytes;
    info->compute_major = card->major;
    info->compute_minor = card->minor;
    hst_format(info->driver, sizeof info->driver, "CUDA %d.%d", card->driver_version / 1000,
               card->driver_version % 1000 / 10);
    return HST_OK;
}

const hst_backend hst_cuda_backend = {
    .count = count_devices,
    .is_gpu = is_gpu,
    .open = open_device,
    .describe = describe,
    .memory = &hst_cuda_memory,
    .streams = &hst_cuda_streams,
    .modules = &hst_cuda_modules,
};
