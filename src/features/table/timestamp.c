#include "features/table/timestamp.h"

#include "base/number.h"
#include "base/size.h"

#include <string.h>
#include <strings.h>

/* A row a language: English, German, French, Spanish, Italian, Portuguese and Dutch. */
static const char *const months[][12] = {
    {"january", "february", "march", "april", "may", "june", "july", "august", "september",
     "october", "november", "december"},
    {"januar", "februar", "m\u00e4rz", "april", "mai", "juni", "juli", "august", "september",
     "oktober", "november", "dezember"},
    {"janvier", "f\u00e9vrier", "mars", "avril", "mai", "juin", "juillet", "ao\u00fbt", "septembre",
     "octobre", "novembre", "d\u00e9cembre"},
    {"enero", "febrero", "marzo", "abril", "mayo", "junio", "julio", "agosto", "septiembre",
     "octubre", "noviembre", "diciembre"},
    {"gennaio", "febbraio", "marzo", "aprile", "maggio", "giugno", "luglio", "agosto", "settembre",
     "ottobre", "novembre", "dicembre"},
    {"janeiro", "fevereiro", "mar\u00e7o", "abril", "maio", "junho", "julho", "agosto", "setembro",
     "outubro", "novembro", "dezembro"},
    {"januari", "februari", "maart", "april", "mei", "juni", "juli", "augustus", "september",
     "oktober", "november", "december"},
};
static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday"};
/* What may follow a field: an ordinal's ending, or the Chinese, Japanese or Korean for its unit. */
static const char *const endings[] = {"st",     "nd",     "rd",     "th",     "\u5e74",
                                      "\u6708", "\u65e5", "\ub144", "\uc6d4", "\uc77c"};
/* Those with summer time, whose names settle the order of the hour that is repeated. */
static const struct {
    const char *name;
    int hours;
} zones[] = {{"EST", -5}, {"EDT", -4}, {"CST", -6}, {"CDT", -5},  {"MST", -7},
             {"MDT", -6}, {"PST", -8}, {"PDT", -7}, {"BST", 1},   {"CET", 1},
             {"CEST", 2}, {"EET", 2},  {"EEST", 3}, {"AEST", 10}, {"AEDT", 11}};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return ((c | ' ') >= 'a' && (c | ' ') <= 'z') || (unsigned char)c >= 0x80;
}

/* Gives how many digits it took, which is at most 9. */
static int take_digits(const char **text, int *value)
{
    int digits = 0;
    for (*value = 0; is_digit(**text) && digits < 9; (*text)++, digits++)
        *value = 10 * *value + (**text - '0');
    return digits;
}

static bool take_word(const char **text, const char *word)
{
    if ((**text | ' ') != (*word | ' ') || strncasecmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

static void skip_spaces(const char **text)
{
    while (**text == ' ')
        (*text)++;
}

/* zone = [name] [("+" | "-") hours [[":"] minutes]] */
static bool take_zone(const char **text, hst_timestamp *parsed)
{
    size_t length = 0;
    while (length < 5 && (*text)[length] >= 'A' && (*text)[length] <= 'Z')
        length++;
    for (size_t i = 0; length > 0 && i < HST_COUNT(zones); i++)
        if (strncmp(zones[i].name, *text, length) == 0 && !zones[i].name[length])
            parsed->offset = 3600.0 * zones[i].hours;
    *text += length;
    skip_spaces(text);
    bool has_sign = **text == '+' || **text == '-';
    parsed->has_zone = length > 0 || has_sign;
    if (!has_sign)
        return true;
    double sign = *(*text)++ == '+' ? 1 : -1;
    int hours = 0;
    int minutes = 0;
    int digits = take_digits(text, &hours);
    if (digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (**text == ':') {
        (*text)++;
        take_digits(text, &minutes);
    }
    parsed->offset = sign * (3600.0 * hours + 60.0 * minutes);
    return digits > 0 && hours < 24 && minutes < 60;
}

static bool take_pair(const char **text, int *value)
{
    const char *at = *text + (**text == ':');
    if (!is_digit(at[0]) || !is_digit(at[1]))
        return false;
    *value = 10 * (at[0] - '0') + (at[1] - '0');
    *text = at + 2;
    return true;
}

/* clock = hours [[":"] minutes [[":"] seconds [("." | ",") digits]]] ["AM" | "PM"] zone */
static bool take_clock(const char **text, hst_timestamp *parsed)
{
    int hours = 0;
    int minutes = 0;
    int seconds = 0;
    double fraction = 0;
    if (!take_pair(text, &hours))
        take_digits(text, &hours);
    if (take_pair(text, &minutes) && take_pair(text, &seconds) &&
        (**text == '.' || **text == ',' || **text == ':')) {
        double unit = 1;
        for ((*text)++; is_digit(**text); (*text)++) {
            unit *= 0.1;
            fraction += unit * (**text - '0');
        }
    }
    if (is_digit(**text))
        return false;
    skip_spaces(text);
    bool afternoon = take_word(text, "PM") || take_word(text, "p.m.");
    if (afternoon || take_word(text, "AM") || take_word(text, "a.m."))
        hours = hours % 12 + 12 * afternoon;
    skip_spaces(text);
    parsed->seconds = 3600.0 * hours + 60.0 * minutes + seconds + fraction;
    parsed->has_clock = true;
    /* Power markets count the hours of the day that ends summer time from 1 to 25. */
    return hours <= 25 && minutes < 60 && seconds <= 60 && take_zone(text, parsed);
}

static bool add_field(hst_timestamp *parsed, int value, int digits)
{
    if (parsed->field_count == 3)
        return false;
    parsed->fields[parsed->field_count++] = (hst_timestamp_field){value, digits};
    return true;
}

static bool add_number(hst_timestamp *parsed, int value, int digits)
{
    if (digits != 8)
        return add_field(parsed, value, digits);
    return add_field(parsed, value / 10000, 4) && add_field(parsed, value / 100 % 100, 2) &&
           add_field(parsed, value % 100, 2);
}

/* The position from 1 of the name that begins with these three or more letters, or 0. */
static int find_name(const char *const *names, int count, const char *word, size_t length)
{
    for (int i = 0; length >= 3 && i < count; i++)
        if (strncasecmp(names[i], word, length) == 0)
            return i + 1;
    return 0;
}

/* A month, a weekday, the Q of a quarter, the M of 2020M01 or the T before a time. */
static bool take_letters(const char **text, hst_timestamp *parsed)
{
    const char *word = *text;
    while (is_letter(**text))
        (*text)++;
    size_t length = (size_t)(*text - word);
    if (length == 1 && (*word | ' ') == 'q') {
        int quarter = 0;
        parsed->months = 3;
        return take_digits(text, &quarter) == 1 && add_field(parsed, 3 * quarter - 2, 0);
    }
    if (length == 1)
        return parsed->field_count > 0 && (*word == 'T' || *word == 'M') && is_digit(**text);
    for (size_t language = 0; language < HST_COUNT(months); language++) {
        int month = find_name(months[language], 12, word, length);
        if (month)
            return add_field(parsed, month, 0);
    }
    if (length == 3 && (strncasecmp(word, "mrz", 3) == 0 || strncasecmp(word, "mrt", 3) == 0))
        return add_field(parsed, 3, 0);
    return find_name(weekdays, 7, word, length) > 0;
}

static bool take_field(const char **text, hst_timestamp *parsed)
{
    const char *start = *text;
    int value = 0;
    int digits = take_digits(text, &value);
    if (digits == 0)
        return is_letter(**text) && take_letters(text, parsed);
    /* After a complete date, a time needs no colon: 20200131T0930. */
    bool follows_date = parsed->field_count == 3 && (start[-1] == 'T' || start[-1] == ' ');
    if ((**text == ':' && digits <= 2) || follows_date) {
        *text = start;
        return !parsed->has_clock && take_clock(text, parsed);
    }
    for (size_t i = 0; is_letter(**text) && is_letter((*text)[1]) && i < HST_COUNT(endings); i++)
        take_word(text, endings[i]);
    return add_number(parsed, value, digits);
}

bool hst_timestamp_parse(const char *text, hst_timestamp *parsed)
{
    *parsed = (hst_timestamp){.months = 1};
    while (*text) {
        if (!take_field(&text, parsed))
            return false;
        /* A comma needs a space after it: 1234,5 is a number in half of the world. */
        text += *text == '-' || *text == '/' || *text == '.' || *text == ':' || *text == '_' ||
                (*text == ',' && text[1] == ' ');
        skip_spaces(&text);
    }
    return parsed->field_count >= 2 || (parsed->has_clock && parsed->field_count == 0);
}

int64_t hst_day_number(int year, int month, int day)
{
    /* A year that starts in March has its leap day last. */
    int64_t years = year + 400 - (month <= 2);
    int64_t months_since_march = (month + 9) % 12;
    return 365 * years + years / 4 - years / 100 + years / 400 +
           (153 * months_since_march + 2) / 5 + day;
}

void hst_day_date(int64_t day, int *year, int *month, int *day_of_month)
{
    *year = (int)((double)day / 365.2425) - 401;
    while (hst_day_number(*year + 1, 1, 1) <= day)
        ++*year;
    for (*month = 12; *month > 1 && hst_day_number(*year, *month, 1) > day;)
        --*month;
    *day_of_month = (int)(day - hst_day_number(*year, *month, 1)) + 1;
}

static int days_in_month(int year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0);
}

bool hst_timestamp_day(const hst_timestamp *parsed, hst_field_order order, int *year, int64_t *day)
{
    /* Where the year, the month and the day are. With two fields the day is left out. */
    static const int places[2][FIELD_ORDERS][3] = {{{0, 1, -1}, {1, 0, -1}, {1, 0, -1}},
                                                   {{0, 1, 2}, {2, 1, 0}, {2, 0, 1}}};
    *day = 0;
    if (parsed->field_count < 2)
        return parsed->field_count == 0;
    const int *place = places[parsed->field_count - 2][order];
    hst_timestamp_field y = parsed->fields[place[0]];
    hst_timestamp_field m = parsed->fields[place[1]];
    hst_timestamp_field d = place[2] < 0 ? (hst_timestamp_field){1, 1} : parsed->fields[place[2]];
    if (y.digits == 2 && (place[2] >= 0 || m.digits == 0))
        y.value = *year + ((y.value - *year) % 100 + 150) % 100 - 50;
    else if (y.digits != 4)
        return false;
    if (m.digits > 2 || m.value < 1 || m.value > 12 || d.digits < 1 || d.digits > 2 ||
        d.value < 1 || d.value > days_in_month(y.value, m.value))
        return false;
    *year = y.value;
    *day = hst_day_number(y.value, m.value, d.value);
    return true;
}

bool hst_text_is_timestamp(const char *text)
{
    double number = 0;
    bool is_compact_date = strspn(text, "0123456789") == 8 && !text[8] &&
                           (strncmp(text, "19", 2) == 0 || strncmp(text, "20", 2) == 0);
    hst_timestamp parsed;
    if ((hst_number_parse(text, &number) && !is_compact_date) ||
        !hst_timestamp_parse(text, &parsed))
        return false;
    for (hst_field_order order = 0; order < FIELD_ORDERS; order++) {
        int year = 2000;
        int64_t day = 0;
        if (hst_timestamp_day(&parsed, order, &year, &day))
            return true;
    }
    return false;
}

bool hst_text_is_time_of_day(const char *text)
{
    hst_timestamp parsed;
    return hst_timestamp_parse(text, &parsed) && parsed.field_count == 0;
}
