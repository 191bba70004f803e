#include "base/spelling.h"

#include "base/text.h"

#include <string.h>

enum { MAX_SPELLING = 64 };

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
    hst_format(spelling->hint, sizeof spelling->hint, "; did you mean '%s'?", name);
}

void hst_spelling_offer(hst_spelling *spelling, const char *name)
{
    const size_t distance = distance_between(spelling->typed, name);
    if (distance > 0 && distance <= strlen(spelling->typed) / 3)
        keep_nearer(spelling, name, distance);
}

void hst_spelling_offer_any(hst_spelling *spelling, const char *name)
{
    char lower[MAX_SPELLING + 1] = "";
    const char *typed = spelling->typed;
    for (size_t i = 0; i < MAX_SPELLING && typed[i]; i++)
        lower[i] = (char)(typed[i] >= 'A' && typed[i] <= 'Z' ? typed[i] - 'A' + 'a' : typed[i]);
    /* A name that begins with what was typed, in any case, is as near as one slip. */
    bool begins = lower[0] && strncmp(lower, name, strlen(lower)) == 0;
    keep_nearer(spelling, name, begins ? strcmp(lower, name) != 0 : distance_between(lower, name));
}
