/* The CPU as a device, and its memory. */
#include "base/error.h"
#include "base/machine.h"
#include "base/memory.h"
#include "device/cpu/cpu.h"
#include "device/cpu/level.h"
#include "device/cpu/pool.h"

#include <stdlib.h>

/* A block is one call of the kernel, so these only keep the arithmetic on sizes safe. */
enum { MAX_BLOCK_THREADS = 1 << 20, MAX_SHARED_BYTES = 64 << 20 };

static hst_status count_devices(int *count, hst_error *error)
{
    (void)error;
    *count = 1;
    return HST_OK;
}

static hst_status open_device(hst_device *device, hst_error *error)
{
    (void)error;
    device->total_bytes = hst_machine_total_bytes();
    device->limits = (hst_device_limits){
        .kind = HST_DEVICE_CPU,
        .has_f64 = true,
        .max_threads = MAX_BLOCK_THREADS,
        .multiprocessors = hst_pool_threads(),
        .max_shared_bytes = MAX_SHARED_BYTES,
        .cache_bytes = hst_machine_cache_bytes(),
        .max_buffer_bytes = device->total_bytes,
    };
    for (int axis = 0; axis < 3; axis++) {
        device->max_grid[axis] = INT32_MAX;
        device->max_block[axis] = MAX_BLOCK_THREADS;
    }
    return HST_OK;
}

static hst_status describe(hst_device *device, hst_device_info *info, hst_error *error)
{
    (void)device;
    (void)error;
    hst_machine_model(info->model, sizeof info->model);
    hst_format(info->driver, sizeof info->driver, "%s", hst_level_name(hst_cpu_level()));
    info->free_bytes = hst_machine_free_bytes();
    info->multiprocessors = hst_pool_threads();
    return HST_OK;
}

static hst_status allocate(hst_device *device, hst_memory_kind kind, int64_t bytes,
                           hst_block *block, hst_error *error)
{
    (void)device;
    (void)kind;
    block->data = hst_allocate(bytes, 1);
    return block->data ? HST_OK : HST_FAIL(error, HST_OUT_OF_MEMORY, "the host is out of memory");
}

static hst_status release(hst_device *device, hst_memory_kind kind, hst_block block,
                          hst_error *error)
{
    (void)device;
    (void)kind;
    (void)error;
    free(block.data);
    return HST_OK;
}

static const hst_memory_calls memory = {.allocate = allocate, .release = release};

const hst_backend hst_cpu_backend = {
    .count = count_devices,
    .open = open_device,
    .describe = describe,
    .memory = &memory,
    .streams = &hst_cpu_streams,
    .modules = &hst_cpu_modules,
};
