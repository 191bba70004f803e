/* Finds a date among a table's rows, whichever way each of the two is spelt. */
#include "csv/table.h"

#include "base/error.h"
#include "base/number.h"
#include "csv/timeline.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool read_epoch(double number, stamp *parsed, long *day)
{
    while (number >= 1e11)
        number /= 1e3;
    double days = floor(number / SECONDS_A_DAY);
    *parsed =
        (stamp){.seconds = number - days * SECONDS_A_DAY, .has_clock = true, .has_zone = true};
    *day = day_number(1970, 1, 1) + (long)days;
    return true;
}

/* A number is a year, a date such as 202001, 20200131 or 202001310930, a spreadsheet's count of
 * days, or an epoch time. */
static bool read_number(const char *text, double number, stamp *parsed, long *day)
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
    if (may_be_compact && stamp_parse(spelt, parsed) &&
        stamp_day(parsed, YEAR_MONTH_DAY, &year, day) && year >= 1600 && year < 2200)
        return true;
    if (number >= 1e6 && number < 1e20)
        return read_epoch(number, parsed, day);
    if (!(number >= 1 && number < 1e5))
        return false;
    double whole = floor(number);
    if (number >= 1e4) {
        *parsed = (stamp){.seconds = (number - whole) * SECONDS_A_DAY, .field_count = 3};
        *day = day_number(1899, 12, 30) + (long)whole;
    } else {
        *parsed = (stamp){.fields = {{(int)whole, 4}, {1, 2}}, .field_count = 2, .months = 12};
        *day = day_number((int)whole, 1, 1) + (long)(365 * (number - whole));
    }
    return true;
}

static bool read_date(const char *text, int way, int *year, stamp *parsed, long *day)
{
    double number = 0;
    if (hst_number_parse(text, &number))
        return read_number(text, number, parsed, day);
    moment when = {0};
    bool is_read = stamp_parse(text, parsed) && parsed->field_count > 0 &&
                   moment_of_stamp(parsed, way < FIELD_ORDERS ? way : 0, year, &when);
    *day = when.day;
    return is_read;
}

/* The last day of the month, quarter or year that begins on `day`. */
static long last_day(long day, int months)
{
    int year = (int)(day / 366) - 400;
    int month = 0;
    while (day_number(year + month / 12, month % 12 + 1, 1) <= day)
        month++;
    month += months - 1;
    return day_number(year + month / 12, month % 12 + 1, 1) - 1;
}

/* -1 if the date or a label cannot be read. From the last row back, for two-digit years. */
static int64_t count_until(const table *t, const char *date, int way)
{
    stamp end;
    long end_day = 0;
    int year = 2000;
    bool is_read = read_date(date, way, &year, &end, &end_day);
    /* A month's name, or a day past 12, may show another order than the file's. */
    for (int other = FIELD_ORDERS - 1; !is_read && other >= 0; other--)
        is_read = read_date(date, other, &year, &end, &end_day);
    if (!is_read)
        return -1;
    if (end.field_count == 2)
        end_day = last_day(end_day, end.months);
    year = 2000;
    for (int64_t row = t->row_count - 1; row >= 0; row--) {
        stamp label;
        long day = 0;
        if (!read_date(table_label(t, row), way, &year, &label, &day))
            return -1;
        /* Unless both have a zone, both are on the same clock. */
        double shift = end.has_zone && label.has_zone ? end.offset - label.offset : 0;
        if (end.has_clock ? moment_compare((moment){day, label.seconds + shift},
                                           (moment){end_day, end.seconds}) <= 0
                          : day <= end_day)
            return row + 1;
    }
    return 0;
}

hst_status table_rows_until(const table *result, const char *date, int64_t *count, hst_error *error)
{
    if (!result->ways)
        return HST_FAIL(error, HST_INVALID, "%s has no column of dates in which to find '%s'",
                        result->file ? result->file : "the file", date);
    *count = -1;
    for (int way = 0; way < WAYS; way++) {
        int64_t found = result->ways >> way & 1 ? count_until(result, date, way) : -1;
        if (found >= 0 && *count >= 0 && found != *count)
            return HST_FAIL(
                error, HST_INVALID,
                "%s: where '%s' falls among dates such as '%.60s' depends on which field is "
                "the day; give --date-order dmy, mdy or ymd",
                result->file, date, table_label(result, 0));
        *count = found >= 0 ? found : *count;
    }
    if (*count < 0)
        return HST_FAIL(
            error, HST_INVALID,
            "%s: cannot find '%s' among dates such as '%.60s'; write it like 2020-01-31",
            result->file, date, table_label(result, 0));
    return HST_OK;
}
