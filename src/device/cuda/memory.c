/* CUDA memory. A 64-bit process has unified addressing, so the driver tells from an address where
 * it is, and a caller's view may be of managed or pinned memory too. */
#include "base/size.h"
#include "device/cuda/driver.h"

#include <string.h>

_Static_assert(sizeof(void *) == sizeof(CUdeviceptr), "CUDA needs a 64-bit host");

static CUdeviceptr address_of(const void *data, int64_t offset)
{
    return (uintptr_t)data + (CUdeviceptr)offset;
}

static hst_status allocate(hst_device *device, hst_memory_kind kind, int64_t bytes,
                           hst_block *block, hst_error *error)
{
    if (kind == HST_MEMORY_PINNED)
        return HST_CUDA(device, error, cuMemHostAlloc, &block->data, (size_t)bytes,
                        CU_MEMHOSTALLOC_PORTABLE);
    CUdeviceptr address = 0;
    HST_TRY(HST_CUDA(device, error, cuMemAlloc_v2, &address, (size_t)bytes));
    memcpy(&block->data, &address, sizeof address);
    return HST_OK;
}

static hst_status release(hst_device *device, hst_memory_kind kind, hst_block block,
                          hst_error *error)
{
    if (kind == HST_MEMORY_PINNED)
        return HST_CUDA(device, error, cuMemFreeHost, block.data);
    return HST_CUDA(device, error, cuMemFree_v2, address_of(block.data, 0));
}

static hst_status queue_transfer(hst_stream *stream, const hst_transfer *transfer, hst_error *error)
{
    const hst_place *to = &transfer->to;
    const hst_place *from = &transfer->from;
    if (transfer->rows == 1)
        return HST_CUDA(stream->device, error, cuMemcpyAsync, address_of(to->data, to->offset),
                        address_of(from->data, from->offset), (size_t)transfer->width,
                        stream->native);
    CUDA_MEMCPY2D copy = {
        .srcMemoryType = from->on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED,
        .srcPitch = (size_t)from->pitch,
        .dstMemoryType = to->on_host ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_UNIFIED,
        .dstPitch = (size_t)to->pitch,
        .WidthInBytes = (size_t)transfer->width,
        .Height = (size_t)transfer->rows,
    };
    if (from->on_host) {
        copy.srcHost = (const char *)from->data + from->offset;
        copy.dstDevice = address_of(to->data, to->offset);
    } else {
        copy.srcDevice = address_of(from->data, from->offset);
        copy.dstHost = (char *)to->data + to->offset;
    }
    return HST_CUDA(stream->device, error, cuMemcpy2DAsync_v2, &copy, stream->native);
}

static hst_status queue_fill(hst_stream *stream, const hst_fill *fill, hst_error *error)
{
    hst_device *device = stream->device;
    CUdeviceptr start = address_of(fill->data, fill->offset);
    size_t bytes = (size_t)fill->bytes;
    unsigned short half = 0;
    unsigned halves[2];
    memcpy(&half, fill->pattern, sizeof half);
    memcpy(halves, fill->pattern, sizeof halves);
    if (fill->pattern_size == 1)
        return HST_CUDA(device, error, cuMemsetD8Async, start, fill->pattern[0], bytes,
                        stream->native);
    if (fill->pattern_size == 2)
        return HST_CUDA(device, error, cuMemsetD16Async, start, half, bytes / 2, stream->native);
    if (fill->pattern_size == 4 || halves[0] == halves[1])
        return HST_CUDA(device, error, cuMemsetD32Async, start, halves[0], bytes / 4,
                        stream->native);
    /* The driver has no 8-byte fill. Doubling the first pattern needs no compiler, as a kernel
     * would. */
    for (size_t i = 0; i < 2; i++)
        HST_TRY(
            HST_CUDA(device, error, cuMemsetD32Async, start + 4 * i, halves[i], 1, stream->native));
    for (int64_t done = 8; done < fill->bytes; done *= 2)
        HST_TRY(HST_CUDA(device, error, cuMemcpyAsync, start + (CUdeviceptr)done, start,
                         (size_t)hst_min(done, fill->bytes - done), stream->native));
    return HST_OK;
}

static hst_status check_address(hst_device *device, CUdeviceptr address, const char *role,
                                const char *end, hst_error *error)
{
    CUpointer_attribute names[] = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                   CU_POINTER_ATTRIBUTE_IS_MANAGED,
                                   CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
    unsigned type = 0;
    unsigned is_managed = 0;
    int ordinal = -1;
    void *values[] = {&type, &is_managed, &ordinal};
    /* Unlike cuPointerGetAttribute, this succeeds on an unknown address, and gives the type 0. */
    HST_TRY(HST_CUDA(device, error, cuPointerGetAttributes, 3, names, values, address));
    if (type == 0)
        return HST_FAIL(error, HST_INVALID, "%s %s at 0x%llx, which is not memory of %s", role, end,
                        address, device->name);
    if (type == CU_MEMORYTYPE_DEVICE && !is_managed && ordinal != device->index)
        return HST_FAIL(error, HST_INVALID, "%s is said to be on %s, but it is on cuda:%d", role,
                        device->name, ordinal);
    return HST_OK;
}

/* One array may span several of the driver's mappings, so only its two ends are looked up. */
static hst_status check(hst_device *device, void *data, int64_t low, int64_t high, const char *role,
                        hst_error *error)
{
    HST_TRY(check_address(device, address_of(data, low), role, "starts", error));
    return check_address(device, address_of(data, high - 1), role, "ends", error);
}

const hst_memory_calls hst_cuda_memory = {
    .allocate = allocate,
    .release = release,
    .transfer = queue_transfer,
    .fill = queue_fill,
    .check = check,
};
