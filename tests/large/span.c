#include "large/span.h"

#include "base/machine.h"

#include <sys/mman.h>
#include <unistd.h>

enum { SHARED_BYTES = 16 << 20, SPARE_BYTES = 1 << 30 };

int64_t test_window_start(int window)
{
    if (window == WINDOWS - 1)
        return SPAN_COUNT - WINDOW_COUNT;
    return window == 0 ? 0 : window * SPAN_MARK - WINDOW_COUNT / 2;
}

static size_t mapped_bytes(hst_dtype dtype)
{
    return ((size_t)SPAN_COUNT * hst_dtype_size(dtype) / SHARED_BYTES + 1) * SHARED_BYTES;
}

static void *map(void *place, size_t bytes, int flags, int file)
{
    void *memory = mmap(place, bytes, PROT_READ | PROT_WRITE, flags, file, 0);
    assert_true(memory != MAP_FAILED);
    return memory;
}

static void *map_hollow(hst_dtype dtype)
{
    size_t size = hst_dtype_size(dtype);
    char *memory = mmap(NULL, mapped_bytes(dtype), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int file = memfd_create("span", 0);
    assert_true(memory != MAP_FAILED && file >= 0 && ftruncate(file, SHARED_BYTES) == 0);
    for (size_t at = 0; at < mapped_bytes(dtype); at += SHARED_BYTES)
        map(memory + at, SHARED_BYTES, MAP_FIXED | MAP_SHARED | MAP_POPULATE, file);
    close(file);
    for (int window = 0; window < WINDOWS; window++)
        map(memory + (size_t)test_window_start(window) * size, WINDOW_COUNT * size,
            MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1);
    return memory;
}

static void skip_for_memory(int64_t bytes)
{
    print_message("skipped: there is no room for %.1f GB\n", (double)bytes / 1e9);
    skip();
}

/* An OpenCL driver for the CPU takes fresh pages of the host's, as they are first written. */
static hst_buffer *create_buffer(hst_device *device, const hst_device_info *info, int64_t bytes,
                                 bool is_filled)
{
    int64_t host_bytes = info->is_gpu || !is_filled ? 0 : bytes + SPARE_BYTES;
    if (bytes > info->max_buffer_bytes || host_bytes > hst_machine_free_bytes() / 2 ||
        (!info->is_gpu && bytes > hst_machine_total_bytes()))
        skip_for_memory(bytes);
    hst_buffer *buffer = NULL;
    hst_status status = hst_buffer_create(device, bytes, NULL, &buffer, &test_error);
    if (status == HST_OUT_OF_MEMORY)
        skip_for_memory(bytes);
    assert_ok(status);
    if (info->is_gpu)
        assert_ok(hst_buffer_fill(buffer, 0, bytes, &(uint32_t){0}, 4, NULL, &test_error));
    return buffer;
}

hst_array test_span_create(hst_device *device, hst_dtype dtype, bool is_filled)
{
    hst_device_info info = {.size = sizeof info};
    assert_ok(hst_device_describe(device, &info, &test_error));
    if (info.kind == HST_DEVICE_CPU)
        return hst_array_matrix(map_hollow(dtype), NULL, dtype, 1, SPAN_COUNT);
    int64_t bytes = SPAN_COUNT * (int64_t)hst_dtype_size(dtype);
    return hst_buffer_matrix(create_buffer(device, &info, bytes, is_filled), dtype, 1, SPAN_COUNT);
}

void test_span_free(hst_array *span)
{
    if (span->buffer)
        hst_buffer_free(span->buffer);
    else if (span->data)
        munmap(span->data, mapped_bytes(span->dtype));
    *span = (hst_array){0};
}

hst_array test_span_rows(const hst_array *span, int64_t length, int64_t stride)
{
    hst_array rows = *span;
    rows.shape[0] = (SPAN_COUNT - length) / stride + 1;
    rows.shape[1] = length;
    rows.strides[0] = stride;
    return rows;
}

static hst_array window_of(const hst_array *span, int window)
{
    hst_array part = *span;
    part.offset += test_window_start(window) * (int64_t)hst_dtype_size(span->dtype);
    part.shape[1] = part.strides[0] = WINDOW_COUNT;
    return part;
}

void test_window_write(const hst_array *span, int window, void *values)
{
    hst_array from = hst_array_matrix(values, NULL, span->dtype, 1, WINDOW_COUNT);
    hst_array to = window_of(span, window);
    assert_ok(hst_array_copy(&to, &from, NULL, &test_error));
}

void test_window_read(const hst_array *span, int window, void *values)
{
    hst_array from = window_of(span, window);
    hst_array to = hst_array_matrix(values, NULL, span->dtype, 1, WINDOW_COUNT);
    assert_ok(hst_array_copy(&to, &from, NULL, &test_error));
}
