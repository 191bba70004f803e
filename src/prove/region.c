#include "prove/region.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16, MAX_BYTES = 1 << 28 };

typedef struct hst_region_block {
    struct hst_region_block *next;
    size_t used;
    size_t size;
    _Alignas(max_align_t) char bytes[];
} block;

_Noreturn void hst_region_too_large(hst_region *region)
{
    longjmp(*region->escape, HST_REGION_TOO_LARGE);
}

void *hst_region_allocate(hst_region *region, size_t count, size_t size)
{
    if (count > MAX_BYTES / size || region->bytes > MAX_BYTES)
        hst_region_too_large(region);
    size_t alignment = _Alignof(max_align_t);
    size_t bytes = (count * size + alignment - 1) / alignment * alignment;
    block *last = region->blocks;
    if (!last || last->size - last->used < bytes) {
        size_t room = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        last = malloc(sizeof *last + room);
        if (!last)
            longjmp(*region->escape, HST_REGION_NO_MEMORY);
        *last = (block){.next = region->blocks, .size = room};
        region->blocks = last;
        region->bytes += room;
    }
    last->used += bytes;
    return memset(last->bytes + last->used - bytes, 0, bytes);
}

void hst_region_free(hst_region *region)
{
    while (region->blocks) {
        block *next = region->blocks->next;
        free(region->blocks);
        region->blocks = next;
    }
    region->bytes = 0;
}

void *hst_region_grow(hst_region *region, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count <= *capacity)
        return items;
    void *wider = hst_region_allocate(region, 2 * count, size);
    if (items)
        memcpy(wider, items, *capacity * size);
    *capacity = 2 * count;
    return wider;
}

static void add(hst_region *region, hst_script *script, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        hst_region_too_large(region);
    size_t size = (size_t)length + 1;
    script->items =
        hst_region_grow(region, script->items, script->count + size, &script->capacity, 1);
    vsnprintf(script->items + script->count, size, format, arguments);
    script->count += size - 1;
}

void hst_script_add(hst_region *region, hst_script *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(region, script, format, arguments);
    va_end(arguments);
}

const char *hst_region_print(hst_region *region, const char *format, ...)
{
    hst_script script = {0};
    va_list arguments;
    va_start(arguments, format);
    add(region, &script, format, arguments);
    va_end(arguments);
    return script.items;
}
