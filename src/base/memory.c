#include "base/memory.h"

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
