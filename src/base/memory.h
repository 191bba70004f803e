/* Host memory. */
#ifndef HST_BASE_MEMORY_H
#define HST_BASE_MEMORY_H

#include <hurstle/status.h>

/* Room for `count` items of `size` bytes, aligned to 64 bytes and not cleared; free() frees it.
 * NULL if the count is negative, the product overflows or there is no memory; never for 0. */
void *hst_allocate(int64_t count, size_t size);

/* `count` zeroed items, for free(). On failure it gives NULL, and an error that names `purpose`. */
void *hst_zeroed(int64_t count, size_t size, const char *purpose, hst_error *error);

/* Makes room for `count` items in `memory`, which has room for `*capacity`, and gives its new
 * address. It fails as hst_zeroed does, and then leaves `memory` as it was. */
void *hst_grow(void *memory, int64_t *capacity, int64_t count, size_t size, const char *purpose,
               hst_error *error);

/* Those three call `release` before they fail, and try again for as long as it says that it has
 * freed something. It takes the allocators' locks, so they must not be called under those. */
void hst_memory_on_shortage(bool (*release)(void));

/* Says that all of a block is about to be written, so that a large one takes huge pages and few
 * page faults. hst_allocate says so itself. */
void hst_memory_will_fill(void *memory, int64_t bytes);

#endif
