/* Counts the memory that each thread takes through this module and its copy of the library. The
 * count before and after making a plan gives its true size, whatever kind of plan it is.
 *
 * The linker sends every call of a function that is wrapped here to its wrapper. */
#include "binding.h"

#include <malloc.h>

// clang-format off
#define WRAP(type, name, ...)                                     \
    type real_##name(__VA_ARGS__) __asm__("__real_" #name);       \
    type wrap_##name(__VA_ARGS__) __asm__("__wrap_" #name);       \
    type wrap_##name(__VA_ARGS__)
// clang-format on

static _Thread_local int64_t footprint;

static void *counted(void *memory)
{
    footprint += (int64_t)malloc_usable_size(memory);
    return memory;
}

WRAP(void *, malloc, size_t size)
{
    return counted(real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return counted(real_calloc(count, size));
}

WRAP(void *, realloc, void *memory, size_t size)
{
    int64_t before = (int64_t)malloc_usable_size(memory);
    void *moved = real_realloc(memory, size);
    if (moved)
        footprint -= before;
    return counted(moved);
}

WRAP(int, posix_memalign, void **memory, size_t alignment, size_t size)
{
    int code = real_posix_memalign(memory, alignment, size);
    if (code == 0)
        counted(*memory);
    return code;
}

WRAP(void, free, void *memory)
{
    footprint -= (int64_t)malloc_usable_size(memory);
    real_free(memory);
}

/* A buffer counts as its size, on any device. What the allocator does to get or cache its block is
 * left out, since that cache has its own cap. */
WRAP(hst_status, hst_buffer_create, hst_device *device, int64_t bytes, hst_stream *stream,
     hst_buffer **buffer, hst_error *error)
{
    int64_t before = footprint;
    hst_status status = real_hst_buffer_create(device, bytes, stream, buffer, error);
    footprint = before + (status == HST_OK ? bytes : 0);
    return status;
}

WRAP(hst_status, hst_buffer_create_pinned, hst_device *device, int64_t bytes, hst_buffer **buffer,
     hst_error *error)
{
    int64_t before = footprint;
    hst_status status = real_hst_buffer_create_pinned(device, bytes, buffer, error);
    footprint = before + (status == HST_OK ? bytes : 0);
    return status;
}

WRAP(void, hst_buffer_free, hst_buffer *buffer)
{
    int64_t after = footprint - hst_buffer_size(buffer);
    real_hst_buffer_free(buffer);
    footprint = after;
}

static PyObject *thread_footprint(PyObject *module, PyObject *unused)
{
    return PyLong_FromLongLong(footprint);
}

PyMethodDef footprint_functions[] = {
    {"thread_footprint", thread_footprint, METH_NOARGS, NULL},
    {0},
};
