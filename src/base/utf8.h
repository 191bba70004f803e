/* The characters of text that should be UTF-8 and may not be. */
#ifndef HST_BASE_UTF8_H
#define HST_BASE_UTF8_H

#include <stdbool.h>
#include <stdint.h>

enum { HST_NOT_UTF8 = -1 };

/* The first character and its size in bytes, or HST_NOT_UTF8 and 1. */
int32_t hst_utf8_decode(const char *text, int *size);
/* A byte that is not UTF-8 counts as a character. */
int64_t hst_utf8_length(const char *text);

#endif
