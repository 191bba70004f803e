#include "formats/stamp.h"

#include "formats/number.h"

#include <string.h>
#include <strings.h>

static const char *const months[] = {"january",  "february", "march",  "april",     "may",
                                     "june",     "july",     "august", "september", "october",
                                     "november", "december", NULL};
static const char *const weekdays[] = {"monday", "tuesday",  "wednesday", "thursday",
                                       "friday", "saturday", "sunday",    NULL};

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c | ' ') >= 'a' && (c | ' ') <= 'z';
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
    if (!is_letter(**text) || strncasecmp(*text, word, strlen(word)) != 0)
        return false;
    *text += strlen(word);
    return true;
}

static void skip_spaces(const char **text)
{
    while (**text == ' ')
        (*text)++;
}

/* zone = ["Z" | "UTC" | "GMT"] [("+" | "-") hours [[":"] minutes]] */
static bool parse_zone(const char *text, double *seconds)
{
    if (take_word(&text, "Z") || take_word(&text, "UTC") || take_word(&text, "GMT"))
        skip_spaces(&text);
    if (*text != '+' && *text != '-')
        return !*text;
    double sign = *text++ == '+' ? 1 : -1;
    int hours = 0;
    int minutes = 0;
    int digits = take_digits(&text, &hours);
    if (digits == 4) {
        minutes = hours % 100;
        hours /= 100;
    } else if (*text == ':') {
        text++;
        take_digits(&text, &minutes);
    }
    *seconds -= sign * (3600.0 * hours + 60.0 * minutes);
    return digits > 0 && hours < 24 && minutes < 60 && !*text;
}

/* clock = hours ":" minutes [":" seconds ["." digits]] ["AM" | "PM"] zone, from the first colon */
static bool parse_clock(int hours, const char *text, double *seconds)
{
    int minutes = 0;
    int whole = 0;
    double fraction = 0;
    text++;
    if (take_digits(&text, &minutes) != 2)
        return false;
    if (*text == ':') {
        text++;
        if (take_digits(&text, &whole) != 2)
            return false;
        text += *text == '.';
        double unit = 1;
        while (is_digit(*text)) {
            unit *= 0.1;
            fraction += unit * (*text++ - '0');
        }
    }
    skip_spaces(&text);
    bool afternoon = take_word(&text, "PM");
    if (afternoon || take_word(&text, "AM"))
        hours = hours % 12 + 12 * afternoon;
    skip_spaces(&text);
    *seconds = 3600.0 * hours + 60.0 * minutes + whole + fraction;
    return hours <= 24 && minutes < 60 && whole <= 60 && parse_zone(text, seconds);
}

static bool add_field(stamp *parsed, int value, int digits)
{
    if (parsed->field_count == 3)
        return false;
    parsed->fields[parsed->field_count++] = (stamp_field){value, digits};
    return true;
}

static bool add_number(stamp *parsed, int value, int digits)
{
    if (digits != 8)
        return add_field(parsed, value, digits);
    return add_field(parsed, value / 10000, 4) && add_field(parsed, value / 100 % 100, 2) &&
           add_field(parsed, value % 100, 2);
}

/* The position from 1 of the name that begins with these three or more letters, or 0. */
static int find_name(const char *const *names, const char *word, size_t length)
{
    for (int i = 0; length >= 3 && names[i]; i++)
        if (strncasecmp(names[i], word, length) == 0)
            return i + 1;
    return 0;
}

/* A month, a weekday, the Q of a quarter, the M of 2020M01 or the T before a time. */
static bool take_letters(const char **text, stamp *parsed)
{
    const char *word = *text;
    while (is_letter(**text))
        (*text)++;
    size_t length = (size_t)(*text - word);
    if (length == 1 && (*word | ' ') == 'q') {
        int quarter = 0;
        return take_digits(text, &quarter) == 1 && add_field(parsed, 3 * quarter - 2, 0);
    }
    if (length == 1)
        return parsed->field_count > 0 && (*word == 'T' || *word == 'M') && is_digit(**text);
    int month = find_name(months, word, length);
    return month ? add_field(parsed, month, 0) : find_name(weekdays, word, length) > 0;
}

bool stamp_parse(const char *text, stamp *parsed)
{
    *parsed = (stamp){0};
    while (*text) {
        int value = 0;
        int digits = take_digits(&text, &value);
        if (digits > 0 && *text == ':')
            return parse_clock(value, text, &parsed->seconds);
        bool taken = digits > 0 ? add_number(parsed, value, digits)
                                : is_letter(*text) && take_letters(&text, parsed);
        if (!taken)
            return false;
        /* A comma needs a space after it: 1234,5 is a number in half of the world. */
        text += *text == '-' || *text == '/' || *text == '.' || (*text == ',' && text[1] == ' ');
        skip_spaces(&text);
    }
    return parsed->field_count >= 2;
}

static long day_number(int year, int month, int day)
{
    /* A year that starts in March has its leap day last. */
    long years = year + 400 - (month <= 2);
    long months_since_march = (month + 9) % 12;
    return 365 * years + years / 4 - years / 100 + years / 400 +
           (153 * months_since_march + 2) / 5 + day;
}

static int days_in_month(int year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    return days[month - 1] + (month == 2 && year % 4 == 0);
}

bool stamp_day(const stamp *parsed, field_order order, int *year, long *day)
{
    /* Where the year, the month and the day are. With two fields the day is left out. */
    static const int places[2][FIELD_ORDERS][3] = {{{0, 1, -1}, {1, 0, -1}, {1, 0, -1}},
                                                   {{0, 1, 2}, {2, 1, 0}, {2, 0, 1}}};
    *day = 0;
    if (parsed->field_count < 2)
        return parsed->field_count == 0;
    const int *place = places[parsed->field_count - 2][order];
    stamp_field y = parsed->fields[place[0]];
    stamp_field m = parsed->fields[place[1]];
    stamp_field d = place[2] < 0 ? (stamp_field){1, 1} : parsed->fields[place[2]];
    if (y.digits == 2 && (place[2] >= 0 || m.digits == 0))
        y.value = *year + ((y.value - *year) % 100 + 150) % 100 - 50;
    else if (y.digits != 4)
        return false;
    if (m.digits > 2 || m.value < 1 || m.value > 12 || d.digits < 1 || d.digits > 2 ||
        d.value < 1 || d.value > days_in_month(y.value, m.value))
        return false;
    *year = y.value;
    *day = day_number(y.value, m.value, d.value);
    return true;
}

bool text_is_stamp(const char *text)
{
    double number = 0;
    bool is_compact_date = strspn(text, "0123456789") == 8 && !text[8] &&
                           (strncmp(text, "19", 2) == 0 || strncmp(text, "20", 2) == 0);
    stamp parsed;
    if ((number_parse(text, &number) && !is_compact_date) || !stamp_parse(text, &parsed))
        return false;
    for (field_order order = 0; order < FIELD_ORDERS; order++) {
        int year = 2000;
        long day = 0;
        if (stamp_day(&parsed, order, &year, &day))
            return true;
    }
    return false;
}

bool text_is_time_of_day(const char *text)
{
    stamp parsed;
    return stamp_parse(text, &parsed) && parsed.field_count == 0;
}
