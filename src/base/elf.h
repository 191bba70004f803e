/* Reading the sections and functions of a 64-bit little-endian ELF image: a cubin, or a shared
 * object. Loaders take no size, so this is also what refuses an image that is cut off. */
#ifndef HST_BASE_ELF_H
#define HST_BASE_ELF_H

#include "base/text.h"

/* The view borrows the image, which it reads through hst_bytes' closing 0. */
typedef struct hst_elf {
    const hst_bytes *image;
    int machine;
} hst_elf;

typedef struct hst_elf_function {
    const char *name;
    unsigned other; /* st_other */
} hst_elf_function;

bool hst_is_elf(const hst_bytes *image);

/* Checks that every table, section and segment lies inside the image. */
hst_status hst_elf_open(const hst_bytes *image, hst_elf *elf, hst_error *error);

/* The contents of the section whose name is `prefix` followed by `name`, or NULL. */
const unsigned char *hst_elf_section(const hst_elf *elf, const char *prefix, const char *name,
                                     size_t *size);

/* Steps through the functions that a symbol table such as ".dynsym" defines. Start `cursor` at 0.
 */
bool hst_elf_next_function(const hst_elf *elf, const char *table, size_t *cursor,
                           hst_elf_function *function);

#endif
