/* The nearest name to a mistyped one. */
#ifndef HURSTLE_CLI_SUPPORT_SUGGEST_H
#define HURSTLE_CLI_SUPPORT_SUGGEST_H

#include <stddef.h>

/* Start from {.typed = ...}, offer each valid name, then read `hint`. */
typedef struct suggestion {
    const char *typed;
    size_t distance;
    char hint[128]; /* "; did you mean NAME?", or empty if no name is near */
} suggestion;

void suggestion_offer(suggestion *nearest, const char *name);

#endif
