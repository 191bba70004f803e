#include "support/allocate.h"

#include "support/report.h"

#include <stdlib.h>

static void *out_of_memory(int64_t count, size_t size, const char *purpose, hst_error *error)
{
    error_set(error, HST_OUT_OF_MEMORY, "out of memory: %.0f bytes for %s",
              (double)count * (double)size, purpose);
    return NULL;
}

void *memory_new(int64_t count, size_t size, const char *purpose, hst_error *error)
{
    void *memory = calloc((size_t)greater(count, 1), size);
    return memory ? memory : out_of_memory(count, size, purpose, error);
}

void *memory_grow(void *memory, int64_t *capacity, int64_t count, size_t size, const char *purpose,
                  hst_error *error)
{
    if (memory && count <= *capacity)
        return memory;
    int64_t wanted = greater(greater(count, 16), *capacity + *capacity / 2);
    size_t bytes = 0;
    void *grown = __builtin_mul_overflow(wanted, size, &bytes) ? NULL : realloc(memory, bytes);
    if (!grown)
        return out_of_memory(wanted, size, purpose, error);
    *capacity = wanted;
    return grown;
}
