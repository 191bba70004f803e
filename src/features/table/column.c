#include "features/table/column.h"

#include "base/error.h"
#include "base/notation.h"
#include "base/number.h"
#include "base/size.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

static hst_instant instant_of_integer(int64_t number)
{
    return (hst_instant){number / NANOSECONDS_A_DAY, (double)(number % NANOSECONDS_A_DAY)};
}

bool hst_instant_of_timestamp(const hst_timestamp *parsed, int reading, int *year,
                              hst_instant *instant)
{
    bool starts_with_year = parsed->field_count == 0 || parsed->fields[0].digits == 4;
    instant->rest = rint(1e9 * parsed->seconds) - 1e9 * parsed->offset;
    return hst_timestamp_day(parsed, starts_with_year ? YEAR_MONTH_DAY : reading, year,
                             &instant->day);
}

bool hst_instant_of_text(const char *text, int reading, int *year, hst_instant *instant)
{
    hst_timestamp parsed;
    if (reading < AS_NUMBER)
        return hst_timestamp_parse(text, &parsed) &&
               hst_instant_of_timestamp(&parsed, reading, year, instant);
    char *end = NULL;
    int64_t integer = strtoll(text, &end, 10);
    *instant = instant_of_integer(integer);
    if (end > text && !*end && fabs((double)integer) < 0x1p63)
        return true;
    const char *currency = NULL;
    instant->day = 0;
    return hst_notation_parse(text, reading == AS_NUMBER ? '.' : ',', &instant->rest, &currency) &&
           isfinite(instant->rest);
}

const char *hst_instant_format(hst_instant instant, char buffer[HST_TEXT_SIZE])
{
    int64_t days = (int64_t)floor(instant.rest / (double)NANOSECONDS_A_DAY);
    int64_t nanoseconds = (int64_t)instant.rest - days * NANOSECONDS_A_DAY;
    int64_t seconds = nanoseconds / 1000000000;
    int year = 0;
    int month = 0;
    int day = 0;
    buffer[0] = '\0';
    if (instant.day > 0 && instant.day < INT32_MAX) {
        hst_day_date(instant.day + days, &year, &month, &day);
        hst_format(buffer, HST_TEXT_SIZE, "%04d-%02d-%02d%s", year, month, day,
                   nanoseconds ? " " : "");
        if (nanoseconds == 0)
            return buffer;
    }
    size_t used = strlen(buffer);
    hst_format(buffer + used, HST_TEXT_SIZE - used,
               "%02" PRId64 ":%02" PRId64 ":%02" PRId64 ".%09" PRId64,
               seconds / 3600 + (used ? 0 : 24 * days), seconds / 60 % 60, seconds % 60,
               nanoseconds % 1000000000);
    for (used = strlen(buffer); buffer[used - 1] == '0';)
        used--;
    buffer[used - (buffer[used - 1] == '.')] = '\0';
    return buffer;
}

hst_status hst_column_check(const hst_column *column, hst_error *error)
{
    const char *name = column->name ? column->name : "";
    bool has_ticks = column->data && column->type != HST_COLUMN_NUMBER;
    if (column->type == HST_COLUMN_NONE)
        return HST_OK;
    if ((unsigned)column->type > HST_COLUMN_DURATION ||
        !!column->data + !!column->texts + !!column->text != 1)
        return HST_FAIL(error, HST_INVALID,
                        "column '%.100s' needs a type, and one of data, texts and text", name);
    if (column->data && column->dtype != HST_I64 && column->dtype != HST_I32 &&
        (column->dtype != HST_F64 || has_ticks))
        return HST_FAIL(error, HST_INVALID,
                        "the data of column '%.100s' must be i64 or i32, or f64 for numbers", name);
    if (has_ticks && (column->type == HST_COLUMN_TEXT || column->ticks_per_day < 1 ||
                      NANOSECONDS_A_DAY % column->ticks_per_day != 0))
        return HST_FAIL(error, HST_INVALID,
                        "the data of column '%.100s' must be numbers, or times whose tick is a "
                        "count of nanoseconds that divides a day",
                        name);
    return HST_OK;
}

static int64_t integer_at(const hst_column *column, int64_t row)
{
    return column->dtype == HST_I32 ? ((const int32_t *)column->data)[row]
                                    : ((const int64_t *)column->data)[row];
}

bool hst_column_rises(const hst_column *column, const int32_t *rows, int64_t count)
{
    /* A long duration is rounded as an instant, so it may repeat there. */
    if (!column->data || column->dtype == HST_F64 || column->type == HST_COLUMN_DURATION)
        return false;
    int64_t last = INT64_MIN;
    for (int64_t i = 0; i < count; i++) {
        int64_t now = integer_at(column, rows ? rows[i] : i);
        if (now <= last)
            return false;
        last = now;
    }
    return true;
}

static hst_instant instant_of_ticks(const hst_column *column, int64_t ticks)
{
    int64_t tick = NANOSECONDS_A_DAY / column->ticks_per_day;
    if (column->type == HST_COLUMN_DURATION)
        return (hst_instant){0, (double)ticks * (double)tick};
    int64_t rest = ticks % column->ticks_per_day;
    int64_t days = ticks / column->ticks_per_day - (rest < 0);
    rest += rest < 0 ? column->ticks_per_day : 0;
    days = hst_max(INT64_MIN / 4, hst_min(days, INT64_MAX / 4));
    return (hst_instant){days + hst_day_number(1970, 1, 1), (double)(rest * tick)};
}

const char *hst_column_text(const hst_column *column, int64_t row, char buffer[HST_TEXT_SIZE])
{
    size_t length = 0;
    const char *bytes = hst_column_bytes(column, row, &length);
    double real = 0;
    if (length == 0 || !column->data) {
        for (; length > 0 && *bytes == ' '; length--)
            bytes++;
        while (length > 0 && bytes[length - 1] == ' ')
            length--;
        length = length < HST_TEXT_SIZE ? length : HST_TEXT_SIZE - 1;
        memcpy(buffer, length > 0 ? bytes : "", length);
        buffer[length] = '\0';
    } else if (column->type != HST_COLUMN_NUMBER) {
        hst_instant_format(instant_of_ticks(column, integer_at(column, row)), buffer);
    } else if (column->dtype != HST_F64) {
        hst_format(buffer, HST_TEXT_SIZE, "%" PRId64, integer_at(column, row));
    } else if (real = ((const double *)column->data)[row],
               real == floor(real) && fabs(real) < 0x1p63) {
        hst_format(buffer, HST_TEXT_SIZE, "%" PRId64, (int64_t)real);
    } else {
        hst_number_format(real, HST_F64, buffer);
    }
    return buffer;
}

bool hst_column_instant(const hst_column *column, int64_t row, int reading, int *year,
                        hst_instant *instant)
{
    char buffer[HST_TEXT_SIZE];
    if (!column->data || (column->type == HST_COLUMN_NUMBER && reading < AS_NUMBER))
        return hst_instant_of_text(hst_column_text(column, row, buffer), reading, year, instant);
    if (hst_column_is_missing(column, row))
        return false;
    if (column->dtype == HST_F64)
        *instant = (hst_instant){0, ((const double *)column->data)[row]};
    else if (column->type == HST_COLUMN_NUMBER)
        *instant = instant_of_integer(integer_at(column, row));
    else
        *instant = instant_of_ticks(column, integer_at(column, row));
    return isfinite(instant->rest);
}
