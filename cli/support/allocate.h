/* Allocation that checks its arithmetic and says what the memory was for. */
#ifndef HURSTLE_CLI_SUPPORT_ALLOCATE_H
#define HURSTLE_CLI_SUPPORT_ALLOCATE_H

#include <hurstle.h>

static inline int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t greater(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* `count` zeroed elements, for free(). On failure it gives NULL and sets HST_OUT_OF_MEMORY. */
void *memory_new(int64_t count, size_t size, const char *purpose, hst_error *error);

/* Makes room for `count` elements in `memory`, which has room for `*capacity`, and gives its new
 * address. On failure it gives NULL, sets HST_OUT_OF_MEMORY and leaves `memory` as it was. */
void *memory_grow(void *memory, int64_t *capacity, int64_t count, size_t size, const char *purpose,
                  hst_error *error);

#endif
