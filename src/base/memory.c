#include "base/memory.h"

#include "base/error.h"
#include "base/size.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, LARGE_BLOCK = 2 * HUGE_PAGE };

static bool (*_Atomic release_caches)(void);

void hst_memory_on_shortage(bool (*release)(void))
{
    release_caches = release;
}

/* After an allocation has failed: whether it is worth trying again. */
static bool made_room(void)
{
    bool (*release)(void) = release_caches;
    return release && release();
}

void hst_memory_will_fill(void *memory, int64_t bytes)
{
    int64_t lead = (int64_t)(-(uintptr_t)memory % HUGE_PAGE);
    if (memory && bytes >= LARGE_BLOCK)
        madvise((char *)memory + lead, (size_t)(bytes - lead), MADV_HUGEPAGE); /* it may refuse */
}

void *hst_allocate(int64_t count, size_t size)
{
    int64_t bytes = 0;
    if (count < 0 || size > INT64_MAX || !hst_checked_multiply(count, (int64_t)size, &bytes))
        return NULL;
    size_t alignment = bytes >= LARGE_BLOCK ? HUGE_PAGE : CACHE_LINE;
    void *memory = NULL;
    while (posix_memalign(&memory, alignment, (size_t)hst_max(bytes, 1)) != 0)
        if (!made_room())
            return NULL;
    hst_memory_will_fill(memory, bytes);
    return memory;
}

static void *out_of_memory(int64_t count, size_t size, const char *purpose, hst_error *error)
{
    hst_error_set(error, HST_OUT_OF_MEMORY, "out of memory: %.0f bytes for %s",
                  (double)count * (double)size, purpose);
    return NULL;
}

void *hst_zeroed(int64_t count, size_t size, const char *purpose, hst_error *error)
{
    void *memory = NULL;
    while (!(memory = calloc((size_t)hst_max(count, 1), size)))
        if (!made_room())
            return out_of_memory(count, size, purpose, error);
    return memory;
}

void *hst_grow(void *memory, int64_t *capacity, int64_t count, size_t size, const char *purpose,
               hst_error *error)
{
    if (memory && count <= *capacity)
        return memory;
    int64_t wanted = hst_max(hst_max(count, 16), *capacity + *capacity / 2);
    size_t bytes = 0;
    if (__builtin_mul_overflow(wanted, size, &bytes))
        return out_of_memory(wanted, size, purpose, error);
    void *grown = NULL;
    while (!(grown = realloc(memory, bytes)))
        if (!made_room())
            return out_of_memory(wanted, size, purpose, error);
    *capacity = wanted;
    return grown;
}
