#include "base/spelling.h"

#include "base/text.h"

#include <stdint.h>
#include <string.h>

#define DIGITS "0123456789"

enum {
    MAX_SPELLING = 64,
    MAX_SLIPS = 2,
    MAX_HINTS = 3,
    SHORTEST_ABBREVIATION = 3,
    SHORTEST_WORD = 5,
};

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours. */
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

static void keep_nearer(hst_spelling *spelling, const char *name, size_t distance)
{
    if (spelling->hint[0] && distance >= spelling->distance)
        return;
    spelling->distance = distance;
    spelling->count = 1;
    hst_format(spelling->hint, sizeof spelling->hint, "; did you mean '%s'?", name);
}

void hst_spelling_offer(hst_spelling *spelling, const char *name)
{
    const size_t distance = distance_between(spelling->typed, name);
    if (distance > 0 && distance <= strlen(spelling->typed) / 3)
        keep_nearer(spelling, name, distance);
}

/* In lower case, without what separates words. */
static size_t fold(const char *text, char folded[MAX_SPELLING + 1])
{
    size_t length = 0;
    for (; *text && length < MAX_SPELLING; text++) {
        if (*text >= 'A' && *text <= 'Z')
            folded[length++] = (char)(*text - 'A' + 'a');
        else if (!strchr(" _-.,'", *text))
            folded[length++] = *text;
    }
    folded[length] = '\0';
    return length;
}

static bool is_numbered(const char *whole, const char *stem)
{
    const size_t length = strlen(stem);
    return strncmp(whole, stem, length) == 0 && !whole[length + strspn(whole + length, DIGITS)];
}

/* An abbreviation, or a number more or less at the end, is as near as one slip. */
static size_t loose_distance(const char *typed, const char *name)
{
    const size_t length = strlen(typed);
    if (strcmp(typed, name) == 0)
        return 0;
    if ((length >= SHORTEST_ABBREVIATION && strncmp(typed, name, length) == 0) ||
        is_numbered(typed, name) || is_numbered(name, typed))
        return 1;
    const size_t distance = distance_between(typed, name);
    return distance <= least(length / 3, MAX_SLIPS) ? distance : SIZE_MAX;
}

static size_t distance_in_words(const char *typed, const char *words)
{
    char folded[MAX_SPELLING + 1];
    fold(strncmp(words, "the ", 4) == 0 ? words + 4 : words, folded);
    const size_t length = strlen(typed);
    if (strcmp(typed, folded) == 0)
        return 0;
    return length >= SHORTEST_WORD && strncmp(typed, folded, length) == 0 ? 1 : SIZE_MAX;
}

void hst_spelling_offer_loosely(hst_spelling *spelling, const char *name, const char *words)
{
    char typed[MAX_SPELLING + 1];
    char folded[MAX_SPELLING + 1];
    if (fold(spelling->typed, typed) == 0 || fold(name, folded) == 0)
        return;
    const size_t distance =
        least(loose_distance(typed, folded), words ? distance_in_words(typed, words) : SIZE_MAX);
    if (distance == SIZE_MAX)
        return;
    if (spelling->count > 0 && distance == spelling->distance && spelling->count++ < MAX_HINTS) {
        const size_t mark = strlen(spelling->hint) - 1;
        hst_format(spelling->hint + mark, sizeof spelling->hint - mark, " or '%s'?", name);
    }
    keep_nearer(spelling, name, distance);
}
