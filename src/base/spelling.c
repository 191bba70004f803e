#include "base/spelling.h"

#include "base/text.h"

#include <stdint.h>
#include <string.h>

#define DIGITS "0123456789"
#define SEPARATORS " _-.,'"

enum {
    MAX_SPELLING = 64,
    MAX_EDITS = 2,
    MAX_HINTS = 3,
    SHORTEST_ABBREVIATION = 3,
    SHORTEST_WORD = 5,
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Damerau-Levenshtein: an insertion, deletion, substitution or swap of neighbours is one edit. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t rows[3][MAX_SPELLING + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                row[j] = i + j;
                continue;
            }
            row[j] = least(least(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static size_t distance_between(const char *typed, const char *name)
{
    const size_t typed_length = strlen(typed);
    const size_t length = strlen(name);
    if (typed_length > MAX_SPELLING || length > MAX_SPELLING)
        return typed_length + length;
    return edit_distance(typed, typed_length, name, length);
}

static void keep_nearer(hst_spelling *spelling, const char *name, size_t distance,
                        const char *quote)
{
    if (spelling->hint[0] && distance >= spelling->distance)
        return;
    spelling->distance = distance;
    spelling->count = 1;
    hst_format(spelling->hint, sizeof spelling->hint, "; did you mean %s%s%s?", quote, name, quote);
}

void hst_spelling_offer(hst_spelling *spelling, const char *name)
{
    const size_t distance = distance_between(spelling->typed, name);
    if (distance > 0 && distance <= strlen(spelling->typed) / 3)
        keep_nearer(spelling, name, distance, "'");
}

/* Copies the text in lower case, without the characters in `ignored`. Returns its length. */
static size_t fold(const char *text, const char *ignored, char folded[MAX_SPELLING + 1])
{
    size_t length = 0;
    for (; *text && length < MAX_SPELLING; text++) {
        if (*text >= 'A' && *text <= 'Z')
            folded[length++] = (char)(*text - 'A' + 'a');
        else if (!strchr(ignored, *text))
            folded[length++] = *text;
    }
    folded[length] = '\0';
    return length;
}

void hst_spelling_offer_argument(hst_spelling *spelling, const char *name)
{
    const char *bare_typed = spelling->typed + strspn(spelling->typed, "-");
    const char *bare_name = name + strspn(name, "-");
    if (strlen(bare_typed) > MAX_SPELLING || strlen(bare_name) > MAX_SPELLING)
        return;
    char typed[MAX_SPELLING + 1];
    char folded[MAX_SPELLING + 1];
    const size_t typed_length = fold(bare_typed, "", typed);
    const size_t length = fold(bare_name, "", folded);
    const size_t distance = edit_distance(typed, typed_length, folded, length);
    const bool is_abbreviation =
        typed_length >= SHORTEST_ABBREVIATION && strncmp(typed, folded, typed_length) == 0;
    if (is_abbreviation || 5 * distance <= 2 * length)
        keep_nearer(spelling, name, distance, "");
}

/* Whether `name` is `stem` followed by nothing but digits. */
static bool is_numbered(const char *name, const char *stem)
{
    const size_t length = strlen(stem);
    return strncmp(name, stem, length) == 0 && !name[length + strspn(name + length, DIGITS)];
}

/* An abbreviation, or a number more or less at the end, counts as one edit. */
static size_t loose_distance(const char *typed, const char *name)
{
    const size_t length = strlen(typed);
    if (strcmp(typed, name) == 0)
        return 0;
    if ((length >= SHORTEST_ABBREVIATION && strncmp(typed, name, length) == 0) ||
        is_numbered(typed, name) || is_numbered(name, typed))
        return 1;
    const size_t distance = distance_between(typed, name);
    return distance <= least(length / 3, MAX_EDITS) ? distance : SIZE_MAX;
}

static size_t distance_to_title(const char *typed, const char *title)
{
    char folded[MAX_SPELLING + 1];
    fold(strncmp(title, "the ", 4) == 0 ? title + 4 : title, SEPARATORS, folded);
    const size_t length = strlen(typed);
    if (strcmp(typed, folded) == 0)
        return 0;
    return length >= SHORTEST_WORD && strncmp(typed, folded, length) == 0 ? 1 : SIZE_MAX;
}

void hst_spelling_offer_loosely(hst_spelling *spelling, const char *name, const char *title)
{
    char typed[MAX_SPELLING + 1];
    char folded[MAX_SPELLING + 1];
    if (fold(spelling->typed, SEPARATORS, typed) == 0 || fold(name, SEPARATORS, folded) == 0)
        return;
    const size_t distance =
        least(loose_distance(typed, folded), title ? distance_to_title(typed, title) : SIZE_MAX);
    if (distance == SIZE_MAX)
        return;
    if (spelling->count > 0 && distance == spelling->distance && spelling->count++ < MAX_HINTS) {
        const size_t mark = strlen(spelling->hint) - 1;
        hst_format(spelling->hint + mark, sizeof spelling->hint - mark, " or '%s'?", name);
    }
    keep_nearer(spelling, name, distance, "'");
}
