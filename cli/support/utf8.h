/* The characters of text that should be UTF-8 and may not be. */
#ifndef HURSTLE_CLI_SUPPORT_UTF8_H
#define HURSTLE_CLI_SUPPORT_UTF8_H

#include <stdbool.h>
#include <stdint.h>

enum { NOT_UTF8 = -1 };

/* The first character and its size in bytes, or NOT_UTF8 and 1. */
int32_t utf8_decode(const char *text, int *size);
/* A byte that is not UTF-8 counts as a character. */
int64_t utf8_length(const char *text);

#endif
