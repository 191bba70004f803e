/* The nearest name to a mistyped one. */
#ifndef HST_BASE_SPELLING_H
#define HST_BASE_SPELLING_H

#include <stddef.h>

/* Start from {.typed = ...} and offer each valid name. */
typedef struct hst_spelling {
    const char *typed;
    size_t distance;
    char hint[96]; /* "; did you mean 'name'?", or empty */
} hst_spelling;

void hst_spelling_offer(hst_spelling *spelling, const char *name);

/* The same for names in lower case, one of which is hinted at however far it is. */
void hst_spelling_offer_any(hst_spelling *spelling, const char *name);

#endif
