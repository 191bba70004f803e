/* A panel's steps as dates: the last that is within a given date, however each of the two is spelt,
 * and their seconds since 1970. */
#include "base/error.h"
#include "base/number.h"
#include "base/text.h"
#include "base/words.h"
#include "features/table/panel.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { SECONDS_A_DAY = 86400, UNREADABLE = -1, AMBIGUOUS = -2 };

static bool read_epoch(double number, hst_timestamp *parsed, int64_t *day)
{
    while (number >= 1e11)
        number /= 1e3;
    double days = floor(number / SECONDS_A_DAY);
    *parsed = (hst_timestamp){
        .seconds = number - days * SECONDS_A_DAY, .has_clock = true, .has_zone = true};
    *day = hst_day_number(1970, 1, 1) + (int64_t)days;
    return true;
}

/* A number is a year, a date such as 202001, 20200131 or 202001310930, a spreadsheet's count of
 * days, or an epoch time. */
static bool read_number(const char *text, double number, hst_timestamp *parsed, int64_t *day)
{
    size_t digits = strspn(text, "0123456789");
    char spelt[32];
    int year = 0;
    if (digits == 6)
        snprintf(spelt, sizeof spelt, "%.4s-%.2s", text, text + 4);
    else
        snprintf(spelt, sizeof spelt, "%.8s %.6s", text, digits > 8 ? text + 8 : "");
    bool may_be_compact = !text[digits] && digits >= 6 && digits % 2 == 0 && digits <= 14 &&
                          digits != 10 && (text[0] == '1' || text[0] == '2');
    if (may_be_compact && hst_timestamp_parse(spelt, parsed) &&
        hst_timestamp_day(parsed, YEAR_MONTH_DAY, &year, day) && year >= 1600 && year < 2200)
        return true;
    if (number >= 1e6 && number < 1e20)
        return read_epoch(number, parsed, day);
    if (!(number >= 1 && number < 1e5))
        return false;
    double integer = floor(number);
    if (number >= 1e4) {
        *parsed = (hst_timestamp){.seconds = (number - integer) * SECONDS_A_DAY, .field_count = 3};
        *day = hst_day_number(1899, 12, 30) + (int64_t)integer;
    } else {
        *parsed =
            (hst_timestamp){.fields = {{(int)integer, 4}, {1, 2}}, .field_count = 2, .months = 12};
        *day = hst_day_number((int)integer, 1, 1) + (int64_t)(365 * (number - integer));
    }
    return true;
}

static bool read_date(const char *text, int reading, int *year, hst_timestamp *parsed, int64_t *day)
{
    double number = 0;
    if (hst_number_parse(text, &number))
        return read_number(text, number, parsed, day);
    hst_instant when = {0};
    bool is_read =
        hst_timestamp_parse(text, parsed) && parsed->field_count > 0 &&
        hst_instant_of_timestamp(parsed, reading < FIELD_ORDERS ? reading : 0, year, &when);
    *day = when.day;
    return is_read;
}

/* The last day of the month, quarter or year that begins on `day`. */
static int64_t last_day(int64_t day, int months)
{
    int year = 0;
    int month = 0;
    int day_of_month = 0;
    hst_day_date(day, &year, &month, &day_of_month);
    month += months - 1;
    return hst_day_number(year + month / 12, month % 12 + 1, 1) - 1;
}

/* From the last step back, for two-digit years. */
static int64_t count_in_reading(const hst_panel *panel, const char *date, int reading)
{
    hst_timestamp end;
    int64_t end_day = 0;
    int year = FIRST_NEARBY_YEAR;
    bool is_read = read_date(date, reading, &year, &end, &end_day);
    /* A month's name, or a day past 12, may show another order than the table's. */
    for (int other = FIELD_ORDERS - 1; !is_read && other >= 0; other--)
        is_read = read_date(date, other, &year, &end, &end_day);
    if (!is_read)
        return UNREADABLE;
    if (end.field_count == 2)
        end_day = last_day(end_day, end.months);
    /* Unless both have a zone, both are on the same clock. */
    hst_column times = panel->times;
    bool is_utc = times.wall_clock && end.has_zone;
    times.data = times.wall_clock && !is_utc ? times.wall_clock : times.data;
    year = FIRST_NEARBY_YEAR;
    for (int64_t step = panel->info.steps - 1; step >= 0; step--) {
        char text[HST_TEXT_SIZE];
        hst_timestamp time;
        int64_t day = 0;
        if (!*hst_column_text(&times, hst_panel_row(panel, -1, step), text))
            continue;
        if (!read_date(text, reading, &year, &time, &day))
            return UNREADABLE;
        double shift = end.has_zone && (time.has_zone || is_utc) ? end.offset - time.offset : 0;
        double after = (double)(day - end_day) * SECONDS_A_DAY + time.seconds + shift - end.seconds;
        if (end.has_clock ? after <= 0 : day <= end_day)
            return step + 1;
    }
    return 0;
}

static int64_t count_until(const hst_panel *panel, const char *date)
{
    int64_t count = UNREADABLE;
    for (int reading = 0; reading < READINGS; reading++) {
        int64_t found =
            panel->readings >> reading & 1 ? count_in_reading(panel, date, reading) : UNREADABLE;
        if (found >= 0 && count >= 0 && found != count)
            return AMBIGUOUS;
        count = found >= 0 ? found : count;
    }
    return count;
}

/* Years and epoch times are integers too, so one that would serve as either must say which. */
hst_status hst_panel_steps_until(const hst_panel *panel, const char *until, int64_t *steps,
                                 const hst_reporter *to)
{
    const hst_diagnostic about = hst_about_table(HST_CODE_UNTIL_NOT_FOUND);
    int64_t length = panel->info.steps;
    const char *row = hst_word_after(until, "row:");
    const char *date = hst_word_after(until, "date:");
    int64_t count = 0;
    bool is_count = !date && hst_parse_count(row ? row : until, &count);
    *steps = row ? UNREADABLE : count_until(panel, date ? date : until);
    if (is_count && count >= 1 && count <= length) {
        if (*steps > 0 && *steps < length && llabs(*steps - count) > 1)
            return HST_REFUSE(to, about,
                              "%s may be a row, or a date, which is row %" PRId64
                              "; write row:%s or date:%s",
                              until, *steps, until, until);
        *steps = count;
        return HST_OK;
    }
    /* A number past the last date too is more likely a row that the table lacks. */
    char text[HST_TEXT_SIZE];
    hst_format(text, sizeof text, "%" PRId64, count - 1);
    if (row || !panel->readings || length == 0 ||
        (is_count && (count == 0 || count_until(panel, text) == length)))
        return HST_REFUSE(to, about, "cannot find '%.60s': there are %srows 1 to %" PRId64, until,
                          is_count || row ? "" : "no dates, only ", length);
    if (*steps == AMBIGUOUS)
        return hst_panel_refuse_time(panel, HST_CODE_DATE_ORDER_AMBIGUOUS, 0, to);
    hst_panel_time(panel, 0, text);
    if (*steps == UNREADABLE)
        return HST_REFUSE(
            to, about, "cannot find '%.60s' among dates such as '%.60s'; write it like 2020-01-31",
            until, text);
    if (*steps == 0)
        return HST_REFUSE(to, about, "no row is as early as %.60s: the table starts at %s", until,
                          text);
    return HST_OK;
}

hst_status hst_panel_seconds(const hst_panel *panel, double *seconds, hst_error *error)
{
    if (!panel || !seconds)
        return HST_FAIL_NULL(error, "the panel or the array of seconds");
    unsigned readings = hst_panel_date_readings(panel);
    int year = FIRST_NEARBY_YEAR;
    for (int64_t step = panel->info.steps - 1; step >= 0; step--) {
        char text[HST_TEXT_SIZE];
        hst_timestamp parsed = {0};
        hst_instant instant = {0};
        int64_t number = 0;
        hst_panel_time(panel, step, text);
        bool is_count = hst_parse_count(text, &number);
        /* Counts between years and epoch times may be an index, unless they are like 202001. */
        if (is_count && number < 10000)
            instant.day = hst_day_number((int)number, 1, 1);
        else if (is_count && panel->readings && number >= 100000 &&
                 (number < 1000000 || number >= 100000000))
            read_number(text, (double)number, &parsed, &instant.day);
        else if (!readings || !hst_timestamp_parse(text, &parsed) ||
                 !hst_instant_of_timestamp(&parsed, __builtin_ctz(readings), &year, &instant))
            instant.day = 0;
        seconds[step] = instant.day ? 86400 * (double)(instant.day - hst_day_number(1970, 1, 1)) +
                                          parsed.seconds
                                    : NAN;
    }
    return HST_OK;
}

bool hst_panel_is_ambiguous(const hst_panel *panel, unsigned readings)
{
    for (int reading = 0; reading < FIELD_ORDERS; reading++) {
        for (int end = 0; end < 2 && readings >> reading & 1; end++) {
            int64_t row = hst_panel_row(panel, -1, end * (panel->info.steps - 1));
            int years[] = {FIRST_NEARBY_YEAR, FIRST_NEARBY_YEAR};
            hst_instant first;
            hst_instant other;
            if (hst_column_instant(&panel->times, row, __builtin_ctz(readings), &years[0],
                                   &first) &&
                hst_column_instant(&panel->times, row, reading, &years[1], &other) &&
                hst_instant_compare(first, other) != 0)
                return true;
        }
    }
    return false;
}
