#include "base/memory.h"

#include "base/error.h"
#include "base/size.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20, LARGE_BLOCK = 2 * HUGE_PAGE };

void *hst_allocate(int64_t count, size_t size)
{
    int64_t bytes = 0;
    if (count < 0 || size > INT64_MAX || !hst_checked_multiply(count, (int64_t)size, &bytes))
        return NULL;
    bool large = bytes >= LARGE_BLOCK;
    void *memory = NULL;
    if (posix_memalign(&memory, large ? HUGE_PAGE : CACHE_LINE, (size_t)hst_max(bytes, 1)) != 0)
        return NULL;
    if (large)
        madvise(memory, (size_t)bytes, MADV_HUGEPAGE); /* only advice, so it may be refused */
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
    void *memory = calloc((size_t)hst_max(count, 1), size);
    return memory ? memory : out_of_memory(count, size, purpose, error);
}

void *hst_grow(void *memory, int64_t *capacity, int64_t count, size_t size, const char *purpose,
               hst_error *error)
{
    if (memory && count <= *capacity)
        return memory;
    int64_t wanted = hst_max(hst_max(count, 16), *capacity + *capacity / 2);
    size_t bytes = 0;
    void *grown = __builtin_mul_overflow(wanted, size, &bytes) ? NULL : realloc(memory, bytes);
    if (!grown)
        return out_of_memory(wanted, size, purpose, error);
    *capacity = wanted;
    return grown;
}
