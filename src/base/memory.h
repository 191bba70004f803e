/* Host memory. */
#ifndef HST_BASE_MEMORY_H
#define HST_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

/* Room for `count` items of `size` bytes, aligned to 64 bytes and not cleared; free() frees it.
 * NULL if the count is negative, the product overflows or there is no memory; never for 0. */
void *hst_allocate(int64_t count, size_t size);

#endif
