/* The nearest name to a mistyped one. */
#ifndef HST_BASE_SPELLING_H
#define HST_BASE_SPELLING_H

#include <stddef.h>

/* Start from {.typed = ...} and offer each valid name. */
typedef struct hst_spelling {
    const char *typed;
    size_t distance;
    size_t count;   /* of the names at that distance */
    char hint[128]; /* "; did you mean 'name'?", or empty */
} hst_spelling;

/* For identifiers in source code: at most one edit in three characters, and case counts. */
void hst_spelling_offer(hst_spelling *spelling, const char *name);

/* For a command line's commands, flags and columns. Case and leading dashes do not count, an
 * abbreviation is near, and the hint has no quotes. */
void hst_spelling_offer_argument(hst_spelling *spelling, const char *name);

/* For names that people recall rather than copy, such as a model's. Case and separators do not
 * count. An abbreviation is near, and so is the start of `title`, which is the name in full or
 * NULL. The hint lists up to three names that are equally near. */
void hst_spelling_offer_loosely(hst_spelling *spelling, const char *name, const char *title);

#endif
