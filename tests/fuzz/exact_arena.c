/* Stands in for lang/arena.c, within whose chunks AddressSanitizer sees no overrun. */
#include "lang/arena.h"

#include <stdlib.h>

typedef struct piece {
    struct piece *next;
    max_align_t data[];
} piece;

struct hst_arena {
    piece *pieces;
    size_t size;
};

hst_arena *hst_arena_create(void)
{
    return calloc(1, sizeof(hst_arena));
}

void *hst_arena_allocate(hst_arena *arena, size_t size)
{
    piece *added = calloc(1, sizeof *added + size);
    if (!added)
        return NULL;
    added->next = arena->pieces;
    arena->pieces = added;
    arena->size += sizeof *added + size;
    return added->data;
}

size_t hst_arena_size(const hst_arena *arena)
{
    return arena->size;
}

void hst_arena_free(hst_arena *arena)
{
    while (arena && arena->pieces) {
        piece *next = arena->pieces->next;
        free(arena->pieces);
        arena->pieces = next;
    }
    free(arena);
}
