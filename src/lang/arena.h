/* Memory that is given out in pieces and freed at once. */
#ifndef HST_LANG_ARENA_H
#define HST_LANG_ARENA_H

#include <stddef.h>

typedef struct hst_arena hst_arena;

/* NULL without memory. */
hst_arena *hst_arena_create(void);

/* Zeroed and aligned for any type; NULL without memory. */
void *hst_arena_allocate(hst_arena *arena, size_t size);

/* The bytes given out so far. */
size_t hst_arena_size(const hst_arena *arena);

/* NULL is allowed. */
void hst_arena_free(hst_arena *arena);

#endif
