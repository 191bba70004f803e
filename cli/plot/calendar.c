#include "plot/calendar.h"

#include "base/size.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { MINUTE = 60, DAY = 86400, MAX_DATE_TICKS = 13, CHECKED_ROWS = 64 };

/* About 300,000 years, so that a year fits in a struct tm. */
#define MAX_SECONDS 1e13

typedef enum calendar_unit { SECONDS, MINUTES, DAYS, MONTHS, YEARS } calendar_unit;

typedef struct period {
    calendar_unit unit;
    int count;
} period;

// clang-format off
static const period periods[] = {
    {SECONDS, 1}, {SECONDS, 2}, {SECONDS, 5}, {SECONDS, 10}, {SECONDS, 15}, {SECONDS, 30},
    {MINUTES, 1}, {MINUTES, 2}, {MINUTES, 5}, {MINUTES, 15}, {MINUTES, 30},
    {MINUTES, 60}, {MINUTES, 120}, {MINUTES, 180}, {MINUTES, 360}, {MINUTES, 720},
    {DAYS, 1}, {DAYS, 7}, {DAYS, 14},
    {MONTHS, 1}, {MONTHS, 3}, {MONTHS, 6},
    {YEARS, 1}, {YEARS, 2}, {YEARS, 5}, {YEARS, 10}, {YEARS, 20}, {YEARS, 50}, {YEARS, 100},
    {YEARS, 200}, {YEARS, 500}, {YEARS, 1000},
};
// clang-format on
_Static_assert(HST_COUNT(periods) == CALENDAR_STEPS, "a period for each step");

static struct tm date_of(double seconds)
{
    time_t time = (time_t)floor(seconds);
    struct tm date = {0};
    gmtime_r(&time, &date);
    return date;
}

/* The number of the period that a time is in, or NaN. */
static double period_number(period each, double seconds)
{
    if (!(fabs(seconds) < MAX_SECONDS))
        return NAN;
    struct tm date = date_of(seconds);
    double year = date.tm_year + 1900;
    /* Days count from a Monday, 1969-12-29, so that weeks start on one. */
    const double units[] = {seconds, seconds / MINUTE, seconds / DAY + 3, 12 * year + date.tm_mon,
                            year};
    return floor(units[each.unit] / each.count);
}

static double seconds_at(const chart_axis *axis, int64_t row)
{
    return axis->seconds(axis->context, row);
}

static bool times_rise(const chart_axis *axis)
{
    double before = -MAX_SECONDS;
    for (int i = 0; i <= CHECKED_ROWS; i++) {
        double seconds = seconds_at(axis, (axis->row_count - 1) * i / CHECKED_ROWS);
        if (!(seconds >= before && seconds < MAX_SECONDS))
            return false;
        before = seconds;
    }
    return true;
}

/* The first row of a later period than that of `row`, or the count of rows. */
static int64_t next_period(const chart_axis *axis, period each, int64_t row)
{
    double number = period_number(each, seconds_at(axis, row));
    int64_t later = axis->row_count;
    while (later - row > 1) {
        int64_t middle = row + (later - row) / 2;
        if (period_number(each, seconds_at(axis, middle)) > number)
            later = middle;
        else
            row = middle;
    }
    return later;
}

/* The second line has the year or the day, where it is not that of the tick before. */
static void write_date(chart_tick *tick, calendar_unit unit, double seconds, chart_tick *last_below)
{
    struct tm date = date_of(seconds);
    int year = date.tm_year + 1900;
    char month[8];
    strftime(month, sizeof month, "%b", &date);
    if (unit == YEARS)
        snprintf(tick->text, sizeof tick->text, "%d", year);
    else if (unit == MONTHS)
        snprintf(tick->text, sizeof tick->text, "%s", month);
    else if (unit == DAYS)
        snprintf(tick->text, sizeof tick->text, "%d %s", date.tm_mday, month);
    else
        strftime(tick->text, sizeof tick->text, unit == MINUTES ? "%H:%M" : "%H:%M:%S", &date);

    if (unit < DAYS)
        snprintf(tick->below, sizeof tick->below, "%d %s %d", date.tm_mday, month, year);
    else if (unit < YEARS)
        snprintf(tick->below, sizeof tick->below, "%d", year);
    bool overlaps = tick->pixel - last_below->pixel < chart_text_width(tick->below);
    if (overlaps || strcmp(tick->below, last_below->below) == 0)
        tick->below[0] = '\0';
    else
        *last_below = *tick;
}

int calendar_ticks(const chart_scale *scale, int step, chart_tick ticks[MAX_TICKS])
{
    const chart_axis *axis = scale->axis;
    if (axis->row_count < 2 || !times_rise(axis))
        return 0;
    period each = periods[step];
    /* The first row starts a period if a row before it would have been in another. */
    double first = seconds_at(axis, 0);
    double spacing = seconds_at(axis, 1) - first;
    bool starts_period = period_number(each, first - spacing) < period_number(each, first);
    /* Rows that are months apart are not to be ticked by the hour. */
    static const double longest_gap[] = {MINUTE, DAY, 28.0 * DAY, 365.0 * DAY, INFINITY};
    double last = seconds_at(axis, axis->row_count - 1);
    if ((last - first) / (double)(axis->row_count - 1) >= longest_gap[each.unit])
        return 0;

    chart_tick last_below = {.pixel = -INFINITY};
    int count = 0;
    for (int64_t row = starts_period ? 0 : next_period(axis, each, 0); row < axis->row_count;
         row = next_period(axis, each, row)) {
        double seconds = seconds_at(axis, row);
        if (count == MAX_DATE_TICKS || isnan(period_number(each, seconds)))
            return 0;
        ticks[count] = (chart_tick){.pixel = chart_scale_pixel(scale, (double)row)};
        write_date(&ticks[count++], each.unit, seconds, &last_below);
    }
    return count;
}
