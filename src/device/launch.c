/* Checking a launch's sizes and arguments, so that every device refuses the same mistakes. */
#include "base/error.h"
#include "base/size.h"
#include "device/allocator.h"

static hst_status check_size(const char *what, int axis, int64_t *size, int64_t limit,
                             const hst_kernel *kernel, hst_error *error)
{
    if (*size < 0 || *size > limit)
        return HST_FAIL(error, HST_INVALID, "%s[%d] of %s is %lld, but %s takes 1 to %lld", what,
                        axis, kernel->name, (long long)*size, kernel->module->device->name,
                        (long long)limit);
    *size = hst_max(*size, 1);
    return HST_OK;
}

static hst_status check_sizes(const hst_kernel *kernel, hst_launch *launch, hst_error *error)
{
    const hst_device *device = kernel->module->device;
    int64_t threads = 1;
    int64_t blocks = 1;
    for (int axis = 0; axis < 3; axis++) {
        HST_TRY(
            check_size("grid", axis, &launch->grid[axis], device->max_grid[axis], kernel, error));
        HST_TRY(check_size("block", axis, &launch->block[axis], device->max_block[axis], kernel,
                           error));
        if (!hst_checked_multiply(threads, launch->block[axis], &threads) ||
            !hst_checked_multiply(blocks, launch->grid[axis], &blocks))
            return HST_FAIL(error, HST_INVALID, "the sizes of a launch of %s overflow",
                            kernel->name);
    }
    int max_threads = kernel->max_threads ? kernel->max_threads : device->limits.max_threads;
    if (threads > max_threads)
        return HST_FAIL(error, HST_INVALID, "a block of %s has %lld threads, but %s allows it %d",
                        kernel->name, (long long)threads, device->name, max_threads);
    if (launch->shared_bytes > (uint64_t)device->limits.max_shared_bytes)
        return HST_FAIL(error, HST_INVALID, "%s asks for %zu shared bytes, but %s has %lld",
                        kernel->name, launch->shared_bytes, device->name,
                        (long long)device->limits.max_shared_bytes);
    return HST_OK;
}

static hst_status check_count(const hst_kernel *kernel, const hst_launch *launch, size_t count,
                              hst_error *error)
{
    if (count > HST_MAX_ARGUMENTS)
        return HST_FAIL(error, HST_INVALID, "%s is given %zu arguments, and the most is %d",
                        kernel->name, count, HST_MAX_ARGUMENTS);
    bool adds_local =
        kernel->module->device->limits.kind == HST_DEVICE_OPENCL && launch->shared_bytes;
    if (kernel->parameter_count >= 0 && count + adds_local != (size_t)kernel->parameter_count)
        return HST_FAIL(error, HST_INVALID, "%s takes %d arguments, but is given %zu%s",
                        kernel->name, kernel->parameter_count, count,
                        adds_local ? " and the shared memory" : "");
    return HST_OK;
}

/* Turns a buffer into the value of its address or handle. */
static hst_status to_value(const hst_kernel *kernel, size_t index, hst_argument *argument,
                           hst_stream *stream, hst_error *error)
{
    const hst_device *device = stream->device;
    hst_buffer *buffer = argument->buffer;
    if (buffer) {
        bool on_host = hst_buffer_on_host(buffer);
        if (on_host ? !hst_device_is_host(device) : buffer->device != device)
            return HST_FAIL(error, HST_INVALID, "argument %zu of %s is on %s, but it runs on %s",
                            index, kernel->name, on_host ? "the host" : buffer->device->name,
                            device->name);
        HST_TRY(hst_buffer_use(buffer, stream, error));
        argument->value = &buffer->block.data;
        argument->size = sizeof buffer->block.data;
    } else if (!argument->value || argument->size == 0) {
        return HST_FAIL(error, HST_INVALID, "argument %zu of %s has neither a buffer nor a value",
                        index, kernel->name);
    }
    if (kernel->parameter_sizes && argument->size != kernel->parameter_sizes[index])
        return HST_FAIL(error, HST_INVALID, "argument %zu of %s has %zu bytes, but it takes %u",
                        index, kernel->name, argument->size, kernel->parameter_sizes[index]);
    return HST_OK;
}

hst_status hst_kernel_launch(hst_kernel *kernel, const hst_launch *launch,
                             const hst_argument *arguments, size_t count, hst_stream *stream,
                             hst_error *error)
{
    if (!kernel || !launch)
        return HST_FAIL_NULL(error, kernel ? "the launch" : "the kernel");
    if (!arguments && count > 0)
        return HST_FAIL_NULL(error, "the list of arguments");
    hst_device *device = kernel->module->device;
    hst_stream *resolved = NULL;
    HST_TRY(hst_stream_resolve(device, stream, &resolved, error));
    hst_launch sizes = *launch;
    HST_TRY(check_sizes(kernel, &sizes, error));
    HST_TRY(check_count(kernel, launch, count, error));
    hst_argument values[HST_MAX_ARGUMENTS];
    for (size_t i = 0; i < count; i++) {
        values[i] = arguments[i];
        HST_TRY(to_value(kernel, i, &values[i], resolved, error));
    }
    /* A graph needs the code, and its end is told on a thread that may not unload any. */
    if (resolved->is_captured && !atomic_exchange(&kernel->module->is_in_graph, true))
        atomic_fetch_add(&kernel->module->references, 1);
    HST_TRY(device->backend->modules->launch(kernel, &sizes, values, count, resolved, error));
    return hst_stream_finish(stream, resolved, error);
}
