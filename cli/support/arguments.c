#include "support/arguments.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/number.h"
#include "base/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HELP_COLUMN = 24 };

static hst_status word_list_add(word_list *list, const char *word, hst_error *error)
{
    const char **words = hst_grow(list->words, &list->capacity, list->count + 2, sizeof *words,
                                  "the arguments", error);
    if (!words)
        return HST_OUT_OF_MEMORY;
    list->words = words;
    words[list->count++] = word;
    words[list->count] = NULL;
    return HST_OK;
}

void word_list_free(word_list *list)
{
    free(list->words);
    *list = (word_list){0};
}

bool integer_parse(const char *text, uint64_t *value)
{
    if (text[0] && !text[strspn(text, "0123456789")]) {
        errno = 0;
        *value = strtoull(text, NULL, 10);
        return errno == 0;
    }
    double rounded = 0;
    if (!hst_number_parse(text, &rounded))
        return false;
    long double number = strtold(text, NULL);
    if (!(number >= 0 && number < 0x1p64L) || number != floorl(number))
        return false;
    *value = (uint64_t)number;
    return true;
}

static hst_status read_number(const flag *f, const char *value, hst_error *error)
{
    double number = 0;
    if (!hst_number_parse(value, &number) || !isfinite(number))
        return HST_FAIL(error, HST_INVALID, "%s must be a finite number, not '%s'", f->name, value);
    if (f->positive && number <= 0)
        return HST_FAIL(error, HST_INVALID, "%s must be above 0, not %s", f->name, value);
    *(f->positive ? f->positive : f->number) = number;
    return HST_OK;
}

static hst_status read_integer(const flag *f, const char *value, hst_error *error)
{
    uint64_t least = f->count ? 1 : 0;
    uint64_t most = f->count ? (uint64_t)(f->most ? f->most : INT64_MAX) : UINT64_MAX;
    uint64_t number = 0;
    if (!integer_parse(value, &number) || number < least || number > most)
        return HST_FAIL(error, HST_INVALID,
                        "%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                        f->name, least, most, value);
    if (f->count)
        *f->count = (int64_t)number;
    else
        *f->index = number;
    return HST_OK;
}

static hst_status read_choice(const flag *f, const char *value, hst_error *error)
{
    const char *choice = f->placeholder;
    for (int position = 0; *choice; position++) {
        size_t length = strcspn(choice, "|");
        if (strlen(value) == length && memcmp(value, choice, length) == 0) {
            *f->choice = position;
            return HST_OK;
        }
        choice += length + (choice[length] == '|');
    }
    return HST_FAIL(error, HST_INVALID, "%s must be one of %s, not '%s'", f->name, f->placeholder,
                    value);
}

static hst_status read_value(const flag *f, const char *value, hst_error *error)
{
    if (f->number || f->positive)
        return read_number(f, value, error);
    if (f->count || f->index)
        return read_integer(f, value, error);
    if (f->choice)
        return read_choice(f, value, error);
    if (f->list)
        return word_list_add(f->list, value, error);
    *f->text = value;
    return HST_OK;
}

/* `word` may go on with "=value". */
static const flag *find_flag(const option_spec *spec, const char *word)
{
    size_t length = strcspn(word, "=");
    for (size_t i = 0; i < spec->flag_count; i++) {
        const char *name = spec->flags[i].name;
        bool has_length = strlen(name) == length || spec->flags[i].is_glued;
        if (has_length && strncmp(name, word, strlen(name)) == 0)
            return &spec->flags[i];
    }
    return NULL;
}

const flag *flag_spelt_bare(const option_spec *spec, const char *name)
{
    char word[80];
    snprintf(word, sizeof word, "--%s", name);
    for (char *at = word; (at = strchr(at, '_'));)
        *at = '-';
    return find_flag(spec, word);
}

static hst_status refuse_flag(const option_spec *spec, const char *word, hst_error *error)
{
    char name[80];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word, "="), word);
    hst_spelling nearest = {.typed = name};
    if (strncmp(name, "--out", 5) == 0 && find_flag(spec, "-o"))
        nearest.typed = "-o";
    else if (strcmp(name, "-o") == 0 || strcmp(name, "--output") == 0)
        nearest.typed = "--out";
    hst_spelling_offer_argument(&nearest, "--help");
    for (size_t i = 0; i < spec->flag_count; i++)
        hst_spelling_offer_argument(&nearest, spec->flags[i].name);
    if (nearest.hint[0])
        return HST_FAIL(error, HST_INVALID, "unknown flag %s%s", name, nearest.hint);
    return HST_FAIL(error, HST_INVALID, "unknown flag %s; %s'hurstle %s --help' lists the flags",
                    name, spec->has_parameters ? "a parameter is given as name=value, and " : "",
                    spec->command);
}

/* Leaves `*at` on the last word that the flag takes. */
static hst_status read_flag(const option_spec *spec, const flag *f, char ***at, hst_error *error)
{
    const char *rest = **at + strlen(f->name);
    const char *attached = *rest ? rest + (*rest == '=') : NULL;
    if (f->given)
        *f->given = true;
    if (!f->placeholder)
        return attached ? HST_FAIL(error, HST_INVALID, "%s takes no value", f->name) : HST_OK;
    const char *value = attached ? attached : (*at)[1];
    /* A compiler's options, which are one value, may begin with -D. */
    const flag *following = value ? find_flag(spec, value) : NULL;
    if (!value || !value[0] || (!attached && following && !following->is_glued))
        return HST_FAIL(error, HST_INVALID, "%s needs a value: %s %s", f->name, f->name,
                        f->placeholder);
    *at += !attached;
    return read_value(f, value, error);
}

static void print_help(const option_spec *spec)
{
    printf("Usage: hurstle %s %s\n\n%s\n\n", spec->command, spec->usage, spec->description);
    for (size_t i = 0; i < spec->flag_count; i++) {
        const flag *f = &spec->flags[i];
        int width = printf("  %s", f->name);
        if (f->placeholder)
            width += printf(" %s", f->placeholder);
        if (width > HELP_COLUMN - 2) {
            putchar('\n');
            width = 0;
        }
        printf("%*s%s\n", HELP_COLUMN - width, "", f->help);
    }
    printf("%-*s%s\n", HELP_COLUMN, "  -h, --help", "show this help");
}

static bool asks_for_help(char **argv)
{
    for (; *argv && strcmp(*argv, "--") != 0; argv++)
        if (strcmp(*argv, "--help") == 0 || strcmp(*argv, "-h") == 0)
            return true;
    return false;
}

hst_status arguments_parse(const option_spec *spec, char **argv, word_list *operands, bool *helped,
                           hst_error *error)
{
    *helped = asks_for_help(argv);
    if (*helped) {
        print_help(spec);
        return HST_OK;
    }
    bool flags_ended = false;
    word_list *open_list = NULL;
    for (; *argv; argv++) {
        const char *word = *argv;
        if (!flags_ended && strcmp(word, "--") == 0) {
            flags_ended = true;
            open_list = NULL;
        } else if (!flags_ended && word[0] == '-' && word[1] &&
                   !(open_list && isdigit((unsigned char)word[1]))) {
            const flag *f = find_flag(spec, word);
            if (!f)
                return refuse_flag(spec, word, error);
            HST_TRY(read_flag(spec, f, &argv, error));
            open_list = operands->count > 0 && !f->is_glued && !f->takes_one ? f->list : NULL;
        } else if (open_list || operands->count < spec->max_operands) {
            HST_TRY(word_list_add(open_list ? open_list : operands, word, error));
        } else {
            return HST_FAIL(error, HST_INVALID, "unexpected argument '%s'; usage: hurstle %s %s",
                            word, spec->command, spec->usage);
        }
    }
    return HST_OK;
}
