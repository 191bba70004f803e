/* OpenCL memory. Pinned memory is a buffer that the driver puts on the host, kept mapped. */
#include "device/opencl/downloads.h"
#include "device/opencl/driver.h"

static hst_status allocate(hst_device *device, hst_memory_kind kind, int64_t bytes,
                           hst_block *block, hst_error *error)
{
    const hst_opencl_device *card = device->state;
    bool is_pinned = kind == HST_MEMORY_PINNED;
    cl_int result = CL_SUCCESS;
    const char *call = "clCreateBuffer";
    cl_mem memory = hst_opencl.clCreateBuffer(
        device->native, CL_MEM_READ_WRITE | (is_pinned ? CL_MEM_ALLOC_HOST_PTR : 0), (size_t)bytes,
        NULL, &result);
    *block = (hst_block){memory, memory};
    if (result == CL_SUCCESS && is_pinned) {
        call = "clEnqueueMapBuffer";
        block->data = hst_opencl.clEnqueueMapBuffer(card->service, memory, CL_TRUE,
                                                    CL_MAP_READ | CL_MAP_WRITE, 0, (size_t)bytes, 0,
                                                    NULL, NULL, &result);
    } else if (result == CL_SUCCESS) {
        /* A driver may put off allocating until first use. Touching the buffer now brings a lack of
         * memory up where the allocator can trim and try again. The write must be over, and not
         * just have left the host, before another queue uses the buffer. */
        call = "clEnqueueWriteBuffer";
        cl_event written = NULL;
        result = hst_opencl.clEnqueueWriteBuffer(card->service, memory, CL_TRUE, 0, 1, "", 0, NULL,
                                                 &written);
        if (result == CL_SUCCESS) {
            result = hst_opencl.clWaitForEvents(1, &written);
            hst_opencl.clReleaseEvent(written);
        }
    }
    if (result != CL_SUCCESS && memory)
        hst_opencl.clReleaseMemObject(memory);
    hst_status status = hst_opencl_check(result, call, error);
    return result == CL_OUT_OF_RESOURCES || result == CL_MAP_FAILURE ? HST_OUT_OF_MEMORY : status;
}

static hst_status unmap(hst_device *device, hst_block block, hst_error *error)
{
    const hst_opencl_device *card = device->state;
    HST_TRY(HST_OPENCL(error, clEnqueueUnmapMemObject, card->service, block.handle, block.data, 0,
                       NULL, NULL));
    return hst_opencl_finish(card->service, error);
}

static hst_status release(hst_device *device, hst_memory_kind kind, hst_block block,
                          hst_error *error)
{
    hst_status status = kind == HST_MEMORY_PINNED ? unmap(device, block, error) : HST_OK;
    hst_status released = HST_OPENCL(error, clReleaseMemObject, block.handle);
    return released == HST_OK ? status : released;
}

static hst_status queue_row(cl_command_queue queue, const hst_transfer *transfer, int64_t row,
                            hst_error *error)
{
    const hst_place *to = &transfer->to;
    const hst_place *from = &transfer->from;
    int64_t target = to->offset + row * to->pitch;
    int64_t source = from->offset + row * from->pitch;
    size_t width = (size_t)transfer->width;
    if (from->on_host)
        return HST_OPENCL(error, clEnqueueWriteBuffer, queue, to->data, CL_FALSE, (size_t)target,
                          width, (const char *)from->data + source, 0, NULL, NULL);
    if (to->on_host) {
        cl_event done = NULL;
        HST_TRY(HST_OPENCL(error, clEnqueueReadBuffer, queue, from->data, CL_FALSE, (size_t)source,
                           width, (char *)to->data + target, 0, NULL, &done));
        return hst_opencl_note_download(transfer, done, error);
    }
    return HST_OPENCL(error, clEnqueueCopyBuffer, queue, from->data, to->data, (size_t)source,
                      (size_t)target, width, 0, NULL, NULL);
}

static hst_status queue_rows(cl_command_queue queue, const hst_transfer *transfer, int64_t rows,
                             hst_error *error)
{
    const hst_place *host = transfer->from.on_host ? &transfer->from : &transfer->to;
    const hst_place *far = transfer->from.on_host ? &transfer->to : &transfer->from;
    const size_t origin[3] = {(size_t)far->offset, 0, 0};
    const size_t host_origin[3] = {0, 0, 0};
    const size_t region[3] = {(size_t)transfer->width, (size_t)rows, 1};
    char *address = (char *)host->data + host->offset;
    if (transfer->from.on_host)
        return HST_OPENCL(error, clEnqueueWriteBufferRect, queue, far->data, CL_FALSE, origin,
                          host_origin, region, (size_t)far->pitch, 0, (size_t)host->pitch, 0,
                          address, 0, NULL, NULL);
    return HST_OPENCL(error, clEnqueueReadBufferRect, queue, far->data, CL_FALSE, origin,
                      host_origin, region, (size_t)far->pitch, 0, (size_t)host->pitch, 0, address,
                      0, NULL, NULL);
}

/* The last row goes by itself, in case a driver counts the gap after it as part of the rectangle.
 */
static hst_status queue_transfer(hst_stream *stream, const hst_transfer *transfer, hst_error *error)
{
    if (transfer->from.on_host)
        HST_TRY(hst_opencl_await_downloads(transfer, error));
    int64_t last = transfer->rows - 1;
    hst_status status = last > 0 ? queue_rows(stream->native, transfer, last, error) : HST_OK;
    if (status == HST_OK)
        status = queue_row(stream->native, transfer, last, error);
    return hst_opencl_submit(stream, status, error);
}

static hst_status queue_fill(hst_stream *stream, const hst_fill *fill, hst_error *error)
{
    hst_status status =
        HST_OPENCL(error, clEnqueueFillBuffer, stream->native, fill->data, fill->pattern,
                   fill->pattern_size, (size_t)fill->offset, (size_t)fill->bytes, 0, NULL, NULL);
    return hst_opencl_submit(stream, status, error);
}

static hst_status check(hst_device *device, void *data, int64_t low, int64_t high, const char *role,
                        hst_error *error)
{
    void *context = NULL;
    size_t size = 0;
    HST_TRY(HST_OPENCL(error, clGetMemObjectInfo, data, CL_MEM_CONTEXT, sizeof context, &context,
                       NULL));
    HST_TRY(HST_OPENCL(error, clGetMemObjectInfo, data, CL_MEM_SIZE, sizeof size, &size, NULL));
    if (context != device->native)
        return HST_FAIL(error, HST_INVALID, "%s is not memory of the context of %s", role,
                        device->name);
    if (low < 0 || (size_t)high > size)
        return HST_FAIL(error, HST_INVALID,
                        "%s spans bytes %lld to %lld, outside its cl_mem of %zu", role,
                        (long long)low, (long long)high, size);
    return HST_OK;
}

const hst_memory_calls hst_opencl_memory = {
    .allocate = allocate,
    .release = release,
    .transfer = queue_transfer,
    .fill = queue_fill,
    .check = check,
};
