/* number = ["("] [sign] [currency] [sign] digits-in-groups [mark digits] [exponent | scale]
 *          [currency] ["-"] [")"], with spaces allowed around the currency.
 * It is rewritten plainly for hst_number_parse, so the value is as exact as a plain number's. */
#include "base/notation.h"

#include "base/number.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST = 400 };

static const char *const currencies[] = {
    "$",      "\u20ac", "\u00a3", "\u00a5",  "\u20b9",  "\u20a9", "\u20bd", "\u20ba", "\u20aa",
    "\u20bf", "\u20b1", "\u20ab", "\u0e3f",  "\u20b4",  "\u20a6", "\uffe5", "\u5186", "\u5143",
    "US$",    "R$",     "A$",     "AU$",     "C$",      "CA$",    "HK$",    "NZ$",    "S$",
    "kr.",    "kr",     "Fr.",    "z\u0142", "K\u010d", "Ft",     "Rs.",    "Rs",     "USD",
    "EUR",    "GBP",    "JPY",    "CHF",     "CAD",     "AUD",    "CNY",    "INR",    "SEK",
    "NOK",    "DKK",    "PLN",    "CZK",     "BRL",     "HKD",    NULL};
static const char *const spaces[] = {" ", "\u00a0", "\u202f", "\u2009", NULL};
static const char *const apostrophes[] = {"'", "\u2019", NULL};
static const char *const minuses[] = {"-", "\u2212", "\u2013", NULL};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static const char *take_one_of(const char **text, const char *const *words)
{
    for (; **text && !is_digit(**text) && *words; words++)
        if (**text == **words && strncmp(*text, *words, strlen(*words)) == 0) {
            *text += strlen(*words);
            return *words;
        }
    return NULL;
}

static bool take(const char **text, char c)
{
    bool is_there = **text == c;
    *text += is_there;
    return is_there;
}

static int copy_digits(const char **text, char **plain)
{
    int count = 0;
    for (; is_digit(**text); count++)
        *(*plain)++ = *(*text)++;
    return count;
}

/* Groups have three digits, or in India two but for the last, and one separator throughout. */
static bool copy_integer_part(const char **text, char **plain, char mark)
{
    const char *const other_mark[] = {mark == ',' ? "." : ",", NULL};
    bool may_group = **text != '0';
    int size = copy_digits(text, plain);
    may_group &= size >= 1 && size <= 3;
    const char *first = NULL;
    for (;;) {
        const char *at = *text;
        const char *separator = take_one_of(&at, other_mark);
        separator = separator ? separator : take_one_of(&at, spaces);
        separator = separator ? separator : take_one_of(&at, apostrophes);
        if (!separator || !is_digit(*at))
            return !first || size == 3;
        if (!may_group || (first && separator != first))
            return false;
        first = separator;
        *text = at;
        size = copy_digits(text, plain);
        may_group = size == 3 || (size == 2 && *separator == ',');
    }
}

static void copy_exponent(const char **text, char **plain, bool has_decimals)
{
    const char *at = *text;
    if ((*at == 'e' || *at == 'E') && is_digit(at[1 + (at[1] == '-' || at[1] == '+')])) {
        *plain = mempcpy(*plain, at, 2);
        *text += 2;
        copy_digits(text, plain);
        return;
    }
    /* Without decimals, 3M is more often a tenor or a name. */
    const char *scales = "KMB";
    const char *scale = *at && has_decimals && !at[1] ? strchr(scales, *at) : NULL;
    take_one_of(&at, spaces);
    if (scale || *at == '%') {
        *plain += snprintf(*plain, 4, "e%d", scale ? 3 * (int)(scale - scales + 1) : -2);
        *text = at + 1;
    }
}

bool hst_notation_parse(const char *text, char mark, double *value, const char **currency)
{
    *currency = NULL;
    if ((mark != ',' || !strchr(text, '.')) && hst_number_parse(text, value))
        return true;
    if (strlen(text) > LONGEST)
        return false;
    bool is_bracketed = take(&text, '(');
    int minus_count = take_one_of(&text, minuses) != NULL;
    if (minus_count == 0)
        take(&text, '+');
    *currency = take_one_of(&text, currencies);
    while (*currency && take_one_of(&text, spaces))
        continue;
    is_bracketed = is_bracketed || take(&text, '(');
    minus_count += *currency && take_one_of(&text, minuses);

    char plain[LONGEST + 8];
    char *end = plain;
    if (!copy_integer_part(&text, &end, mark))
        return false;
    bool has_decimals = text[0] == mark && is_digit(text[1]);
    if (has_decimals) {
        text++;
        *end++ = '.';
        copy_digits(&text, &end);
    }
    copy_exponent(&text, &end, has_decimals);
    *end = '\0';

    bool is_closed = is_bracketed && take(&text, ')');
    minus_count += take_one_of(&text, minuses) != NULL;
    take_one_of(&text, spaces);
    *currency = *currency ? *currency : take_one_of(&text, currencies);
    is_closed = is_closed || take(&text, ')');
    minus_count += is_bracketed;
    if (*text || is_closed != is_bracketed || minus_count > 1 || !hst_number_parse(plain, value))
        return false;
    *value = minus_count ? -*value : *value;
    return true;
}
