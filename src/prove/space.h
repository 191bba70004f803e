/* The prover's memory, which is freed all at once. Running out of it, or past the size of stage
 * that the prover takes on, jumps out of the whole attempt, so no half-made formula is ever used.
 */
#ifndef HST_PROVE_SPACE_H
#define HST_PROVE_SPACE_H

#include <setjmp.h>
#include <stdbool.h>
#include <stddef.h>

/* What setjmp gives after the jump. */
enum { HST_SPACE_NO_MEMORY = 1, HST_SPACE_TOO_LARGE = 2 };

/* Start with all but `escape` zero. */
typedef struct hst_space {
    jmp_buf *escape;
    struct hst_space_block *blocks;
    size_t bytes;
} hst_space;

/* Zeroed, and aligned for any type. */
void *hst_space_take(hst_space *space, size_t count, size_t size);
_Noreturn void hst_space_give_up(hst_space *space);

/* Leaves the space empty and usable. */
void hst_space_free(hst_space *space);

/* A list starts as {0}. HST_PUSH may move its items, and evaluates `list` more than once. */
#define HST_LIST(type)   \
    struct {             \
        type *items;     \
        size_t count;    \
        size_t capacity; \
    }
#define HST_PUSH(space, list, ...)                                                              \
    do {                                                                                        \
        __typeof__(*(list).items) pushed_ = __VA_ARGS__;                                        \
        (list).items = hst_space_widen(space, (list).items, (list).count + 1, &(list).capacity, \
                                       sizeof(__typeof__(pushed_)));                            \
        (list).items[(list).count++] = pushed_;                                                 \
    } while (0)

/* `items`, or a copy of them with room for `count`. */
void *hst_space_widen(hst_space *space, void *items, size_t count, size_t *capacity, size_t size);

/* Text that ends in 0, unless nothing was ever added. */
typedef HST_LIST(char) hst_script;

void hst_script_add(hst_space *space, hst_script *script, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
const char *hst_space_print(hst_space *space, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#endif
