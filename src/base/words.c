#include "base/words.h"

#include "base/utf8.h"

#include <ctype.h>
#include <string.h>

/* towlower would need a locale, which the machine may not have. */
static int32_t lower_case(int32_t code)
{
    if ((code >= 'A' && code <= 'Z') || (code >= 0xc0 && code <= 0xde && code != 0xd7) ||
        (code >= 0x391 && code <= 0x3ab) || (code >= 0x410 && code <= 0x42f))
        return code + 0x20;
    if (code >= 0x400 && code <= 0x40f)
        return code + 0x50;
    if ((code >= 0x100 && code <= 0x137) || (code >= 0x14a && code <= 0x177))
        return code | 1;
    if ((code >= 0x139 && code <= 0x148) || (code >= 0x179 && code <= 0x17e))
        return code + code % 2;
    return code;
}

const char *hst_word_after(const char *text, const char *prefix)
{
    while (*prefix) {
        int text_size = 0;
        int prefix_size = 0;
        if (lower_case(hst_utf8_decode(text, &text_size)) !=
            lower_case(hst_utf8_decode(prefix, &prefix_size)))
            return NULL;
        text += text_size;
        prefix += prefix_size;
    }
    return text;
}

bool hst_words_match(const char *a, const char *b)
{
    const char *rest = hst_word_after(a, b);
    return rest && !*rest;
}

bool hst_word_is_among(const char *name, const char *const *words)
{
    name += strspn(name, "<[(#");
    for (; *words; words++) {
        const char *rest = hst_word_after(name, *words);
        if (rest && !rest[strspn(rest, ">]).:")])
            return true;
    }
    return false;
}

/* Whether a word may end before `at`, which is not the start of its text. */
static bool is_word_break(const char *at)
{
    unsigned char before = (unsigned char)at[-1];
    unsigned char after = (unsigned char)at[0];
    return !isalpha(before) || !isalpha(after) || (islower(before) && isupper(after));
}

const char *hst_word_within(const char *name, const char *word)
{
    for (const char *at = strcasestr(name, word); at; at = strcasestr(at + 1, word))
        if ((at == name || is_word_break(at)) && is_word_break(at + strlen(word)))
            return at + strlen(word);
    return NULL;
}
