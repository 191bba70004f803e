/* Looking names up, in any letter case. A list of words ends in NULL. */
#ifndef HST_BASE_WORDS_H
#define HST_BASE_WORDS_H

#include <stdbool.h>

/* Latin, Greek and Cyrillic letters have cases. */
bool hst_words_match(const char *a, const char *b);
/* What follows `prefix` in `text`, or NULL if it does not begin so. */
const char *hst_word_after(const char *text, const char *prefix);

/* Brackets and dots around `name` are passed over, as in <DATE>. */
bool hst_word_is_among(const char *name, const char *const *words);

/* As "time" is in "open_time" and "OpenTime", but not in "sentiment" or "times". It gives what
 * follows the word, or NULL. */
const char *hst_word_within(const char *name, const char *word);

#endif
