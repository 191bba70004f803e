#include "prove/space.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 1 << 16, MAX_BYTES = 1 << 28 };

typedef struct hst_space_block {
    struct hst_space_block *next;
    size_t used;
    size_t size;
    _Alignas(max_align_t) char bytes[];
} block;

_Noreturn void hst_space_give_up(hst_space *space)
{
    longjmp(*space->escape, HST_SPACE_TOO_LARGE);
}

void *hst_space_take(hst_space *space, size_t count, size_t size)
{
    if (count > MAX_BYTES / size || space->bytes > MAX_BYTES)
        hst_space_give_up(space);
    size_t alignment = _Alignof(max_align_t);
    size_t bytes = (count * size + alignment - 1) / alignment * alignment;
    block *last = space->blocks;
    if (!last || last->size - last->used < bytes) {
        size_t room = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        last = malloc(sizeof *last + room);
        if (!last)
            longjmp(*space->escape, HST_SPACE_NO_MEMORY);
        *last = (block){.next = space->blocks, .size = room};
        space->blocks = last;
        space->bytes += room;
    }
    last->used += bytes;
    return memset(last->bytes + last->used - bytes, 0, bytes);
}

void hst_space_free(hst_space *space)
{
    while (space->blocks) {
        block *next = space->blocks->next;
        free(space->blocks);
        space->blocks = next;
    }
    space->bytes = 0;
}

void *hst_space_widen(hst_space *space, void *items, size_t count, size_t *capacity, size_t size)
{
    if (count <= *capacity)
        return items;
    void *wider = hst_space_take(space, 2 * count, size);
    if (items)
        memcpy(wider, items, *capacity * size);
    *capacity = 2 * count;
    return wider;
}

static void add(hst_space *space, hst_script *script, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    if (length < 0)
        hst_space_give_up(space);
    size_t size = (size_t)length + 1;
    script->items =
        hst_space_widen(space, script->items, script->count + size, &script->capacity, 1);
    vsnprintf(script->items + script->count, size, format, arguments);
    script->count += size - 1;
}

void hst_script_add(hst_space *space, hst_script *script, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add(space, script, format, arguments);
    va_end(arguments);
}

const char *hst_space_print(hst_space *space, const char *format, ...)
{
    hst_script script = {0};
    va_list arguments;
    va_start(arguments, format);
    add(space, &script, format, arguments);
    va_end(arguments);
    return script.items;
}
