#include "csv/timeline.h"

#include "csv/notation.h"

#include <math.h>
#include <stdlib.h>

static bool starts_with_year(const stamp *parsed)
{
    return parsed->field_count == 0 || parsed->fields[0].digits == 4;
}

bool moment_of_stamp(const stamp *parsed, int way, int *year, moment *result)
{
    result->rest = parsed->seconds - parsed->offset;
    return stamp_day(parsed, starts_with_year(parsed) ? YEAR_MONTH_DAY : way, year, &result->day);
}

/* A double holds an epoch time in nanoseconds only to 256 of them, so a whole number is split. */
static bool read_whole_number(const char *text, moment *result)
{
    char *end = NULL;
    long whole = strtol(text, &end, 10);
    *result = (moment){whole / SECONDS_A_DAY, (double)(whole % SECONDS_A_DAY)};
    return end > text && !*end && fabs((double)whole) < 0x1p63;
}

bool moment_read(const char *text, int way, int *year, moment *result)
{
    stamp parsed;
    if (way < AS_NUMBER)
        return stamp_parse(text, &parsed) && moment_of_stamp(&parsed, way, year, result);
    if (read_whole_number(text, result))
        return true;
    const char *currency = NULL;
    result->day = 0;
    return notation_parse(text, way == AS_NUMBER ? MARK_POINT : MARK_COMMA, &result->rest,
                          &currency) &&
           isfinite(result->rest);
}

int moment_compare(moment a, moment b)
{
    double elapsed = (double)(a.day - b.day) * SECONDS_A_DAY + (a.rest - b.rest);
    return (elapsed > 0) - (elapsed < 0);
}

static timeline_step advance(timeline_reading *track, bool is_first, bool has_clock, moment now)
{
    int direction = is_first ? 0 : moment_compare(now, track->last);
    track->is_not_by_day |=
        !has_clock ||
        (!is_first && (now.day == track->last.day ? direction < 0 : now.day > track->last.day));
    track->has_turned |= direction != 0 && direction == -track->direction;
    track->direction = direction ? direction : track->direction;
    track->last = now;
    if (track->has_turned && track->is_not_by_day)
        return TIMELINE_TURNS;
    return direction == 0 && !is_first ? TIMELINE_REPEATS : TIMELINE_MOVES;
}

timeline_step timeline_add(timeline *times, const char *text)
{
    timeline_reading *readings = times->readings;
    bool is_first = times->rows++ == 0;
    bool may_be_stamp = false;
    for (int way = 0; way < AS_NUMBER; way++)
        may_be_stamp |= !readings[way].is_unreadable;
    /* 2020.5 is a number, whatever else it could be. */
    moment now = {0};
    int year = 0;
    bool is_number =
        !readings[AS_NUMBER].is_unreadable && moment_read(text, AS_NUMBER, &year, &now);
    stamp parsed = {0};
    bool is_stamp = may_be_stamp && !is_number && stamp_parse(text, &parsed);
    moment number = now;

    timeline_step best = TIMELINE_UNREADABLE;
    bool is_known = false;
    for (int way = 0; way < WAYS; way++) {
        timeline_reading *track = &readings[way];
        if (track->is_unreadable)
            continue;
        track->year = is_first ? 2000 : track->year;
        bool is_read = is_known;
        if (way >= AS_NUMBER) {
            now = number;
            is_read = way == AS_NUMBER ? is_number : moment_read(text, way, &year, &now);
        } else if (is_known) {
            track->year = year;
        } else {
            is_read = is_stamp && moment_of_stamp(&parsed, way, &track->year, &now);
            is_known = is_read && starts_with_year(&parsed);
            year = track->year;
        }
        track->is_unreadable = !is_read;
        timeline_step step =
            is_read ? advance(track, is_first, parsed.has_clock, now) : TIMELINE_UNREADABLE;
        best = step < best ? step : best;
    }
    return best;
}

timeline_order timeline_result(const timeline *times, unsigned *ways)
{
    unsigned readable = 0;
    unsigned by_day = 0;
    unsigned steady = 0;
    bool rises = false;
    bool falls = false;
    for (int way = 0; way < WAYS; way++) {
        const timeline_reading *track = &times->readings[way];
        if (track->is_unreadable)
            continue;
        readable |= 1U << way;
        by_day |= (unsigned)!track->is_not_by_day << way;
        steady |= (unsigned)!track->has_turned << way;
        rises |= !track->has_turned && track->direction > 0;
        falls |= !track->has_turned && track->direction < 0;
    }
    /* Days that fall under one reading may rise under another, along with their hours. */
    if (steady && (by_day & ~steady) && rises)
        falls = true;
    *ways = steady ? steady : by_day ? by_day : readable;
    if (!steady)
        return by_day ? NEWEST_DAY_FIRST : UNSORTED;
    if (!falls)
        return OLDEST_FIRST;
    return rises ? ORDER_AMBIGUOUS : NEWEST_FIRST;
}
