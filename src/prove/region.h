/* The prover's region allocator: its memory is freed all at once. Running out of it, or past the
 * size of stage that the prover takes on, jumps out of the whole attempt, so no half-made formula
 * is ever used.
 */
#ifndef HST_PROVE_REGION_H
#define HST_PROVE_REGION_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

/* What setjmp gives after the jump. */
enum { HST_REGION_NO_MEMORY = 1, HST_REGION_TOO_LARGE = 2 };

/* Start with all but `escape` zero. */
typedef struct hst_region {
    jmp_buf *escape;
    struct hst_region_block *blocks;
    size_t bytes;
} hst_region;

/* Zeroed, and aligned for any type. */
void *hst_region_allocate(hst_region *region, size_t count, size_t size);
_Noreturn void hst_region_too_large(hst_region *region);

/* Leaves the space empty and usable. */
void hst_region_free(hst_region *region);

/* A list starts as {0}. HST_PUSH may move its items, and evaluates `list` more than once. */
#define HST_LIST(type)   \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }
#define HST_PUSH(region, list, ...)                                                              \
    do {                                                                                         \
        __typeof__(*(list).items) pushed_ = __VA_ARGS__;                                         \
        (list).items = hst_region_grow(region, (list).items, (list).count + 1, &(list).capacity, \
                                       sizeof(__typeof__(pushed_)));                             \
        (list).items[(list).count++] = pushed_;                                                  \
    } while (0)

/* `items`, or a copy of them with room for `count`. */
void *hst_region_grow(hst_region *region, void *items, size_t count, size_t *capacity, size_t size);

/* Text that ends in 0, unless nothing was ever added. */
typedef HST_LIST(char) hst_script;

void hst_script_add(hst_region *region, hst_script *script, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
const char *hst_region_print(hst_region *region, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
