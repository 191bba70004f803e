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

void hst_spelling_offer(hst_spelling *spelling, const char *name);

/* For names that people recall and do not copy. Case and separators do not count, an abbreviation
 * is near, and so is the start of `words`, which say the name in full or are NULL. The hint has up
 * to three names that are equally near. */
void hst_spelling_offer_loosely(hst_spelling *spelling, const char *name, const char *words);

#endif
