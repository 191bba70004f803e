#include "lang/arena.h"

#include <stdint.h>
#include <stdlib.h>

enum { CHUNK_SIZE = 64 * 1024, ALIGNMENT = _Alignof(max_align_t) };

typedef struct chunk {
    struct chunk *next;
    max_align_t data[];
} chunk;

struct hst_arena {
    chunk *chunks;
    char *next_free;
    size_t free_size;
    size_t size;
};

hst_arena *hst_arena_create(void)
{
    return calloc(1, sizeof(hst_arena));
}

static char *add_chunk(hst_arena *arena, size_t size)
{
    chunk *added = calloc(1, sizeof(chunk) + size);
    if (!added)
        return NULL;
    added->next = arena->chunks;
    arena->chunks = added;
    return (char *)added->data;
}

void *hst_arena_allocate(hst_arena *arena, size_t size)
{
    if (size > SIZE_MAX / 2)
        return NULL;
    size = size == 0 ? ALIGNMENT : (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    arena->size += size;
    if (size > CHUNK_SIZE / 4)
        return add_chunk(arena, size);
    if (size > arena->free_size) {
        char *fresh = add_chunk(arena, CHUNK_SIZE);
        if (!fresh)
            return NULL;
        arena->next_free = fresh;
        arena->free_size = CHUNK_SIZE;
    }
    arena->next_free += size;
    arena->free_size -= size;
    return arena->next_free - size;
}

size_t hst_arena_size(const hst_arena *arena)
{
    return arena->size;
}

void hst_arena_free(hst_arena *arena)
{
    if (!arena)
        return;
    while (arena->chunks) {
        chunk *next = arena->chunks->next;
        free(arena->chunks);
        arena->chunks = next;
    }
    free(arena);
}
