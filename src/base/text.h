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

/* A list of words that ends in NULL, as a compiler's arguments do. Start with {0}. */
typedef struct hst_words {
    char **items;
    size_t count;
} hst_words;

hst_status hst_words_add(hst_words *words, const char *word, hst_error *error);

/* Adds the words of `text`, which may be NULL. They are split at white space outside double quotes,
 * and the quotes are dropped. */
hst_status hst_words_split(hst_words *words, const char *text, hst_error *error);

void hst_words_free(hst_words *words);

#endif
