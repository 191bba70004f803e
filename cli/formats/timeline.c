#include "formats/timeline.h"

#include "formats/number.h"

#include <math.h>
#include <stdlib.h>

enum { AS_NUMBER = FIELD_ORDERS, SECONDS_A_DAY = 86400 };

static timeline_step advance(timeline_reading *reading, bool is_first, long day, double rest)
{
    double elapsed = (double)(day - reading->day) * SECONDS_A_DAY + (rest - reading->rest);
    int direction = (elapsed > 0) - (elapsed < 0);
    reading->day = day;
    reading->rest = rest;
    if (is_first)
        return TIMELINE_MOVES;
    if (direction == 0)
        return TIMELINE_REPEATS;
    if (direction == -reading->direction)
        return TIMELINE_TURNS;
    reading->direction = direction;
    return TIMELINE_MOVES;
}

/* A double holds an epoch time in nanoseconds only to 256 of them, so a whole number is split. */
static timeline_step advance_number(timeline_reading *reading, bool is_first, const char *text,
                                    double number)
{
    char *end = NULL;
    long whole = strtol(text, &end, 10);
    if (*end || fabs(number) >= 0x1p63)
        return advance(reading, is_first, 0, number);
    return advance(reading, is_first, whole / SECONDS_A_DAY, (double)(whole % SECONDS_A_DAY));
}

timeline_step timeline_add(timeline *times, const char *text)
{
    bool is_first = times->rows++ == 0;
    double number = 0;
    bool is_number =
        !times->readings[AS_NUMBER].dropped && number_parse(text, &number) && isfinite(number);
    stamp parsed = {0};
    bool is_stamp = !is_number && stamp_parse(text, &parsed);

    timeline_step best = TIMELINE_UNREADABLE;
    for (int way = 0; way <= AS_NUMBER; way++) {
        timeline_reading *reading = &times->readings[way];
        if (reading->dropped)
            continue;
        if (is_first)
            reading->year = 2000;
        long day = 0;
        timeline_step step = TIMELINE_UNREADABLE;
        if (way == AS_NUMBER && is_number)
            step = advance_number(reading, is_first, text, number);
        else if (way != AS_NUMBER && is_stamp && stamp_day(&parsed, way, &reading->year, &day))
            step = advance(reading, is_first, day, parsed.seconds);
        reading->dropped = step >= TIMELINE_TURNS;
        best = step < best ? step : best;
    }
    return best;
}

timeline_order timeline_result(const timeline *times)
{
    bool rises = false;
    bool falls = false;
    for (int way = 0; way <= AS_NUMBER; way++) {
        const timeline_reading *reading = &times->readings[way];
        rises |= !reading->dropped && reading->direction > 0;
        falls |= !reading->dropped && reading->direction < 0;
    }
    if (!falls)
        return OLDEST_FIRST;
    return rises ? ORDER_AMBIGUOUS : NEWEST_FIRST;
}
