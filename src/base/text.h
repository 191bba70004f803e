/* Owned bytes, and small jobs on text. */
#ifndef HST_BASE_TEXT_H
#define HST_BASE_TEXT_H

#include <hurstle/status.h>

/* `data` is freed with free(). A 0 follows its `size` bytes, so text can be used as a string. */
typedef struct hst_bytes {
    char *data;
    size_t size;
} hst_bytes;

/* Replaces `bytes`, which must own nothing, with `size` zeros. False without memory. */
bool hst_bytes_create(hst_bytes *bytes, size_t size);
bool hst_bytes_append(hst_bytes *bytes, const void *data, size_t size);
bool hst_bytes_print(hst_bytes *bytes, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
void hst_bytes_free(hst_bytes *bytes);

/* snprintf that is false if the text did not fit. */
bool hst_format(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* True if the whole text is decimal digits whose value fits. */
bool hst_parse_count(const char *text, int64_t *count);

/* A variable's value; NULL if it is unset or empty, or the program is set-user-ID. */
const char *hst_environment(const char *name);

/* A list of arguments, such as a compiler's, that ends in NULL. Start with {0}. */
typedef struct hst_argv {
    char **items;
    size_t count;
} hst_argv;

hst_status hst_argv_add(hst_argv *argv, const char *argument, hst_error *error);

/* Adds the arguments in `text`, which may be NULL. They are split at white space outside double
 * quotes, and the quotes are dropped. */
hst_status hst_argv_split(hst_argv *argv, const char *text, hst_error *error);

void hst_argv_free(hst_argv *argv);

#endif
