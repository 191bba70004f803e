#include "features/table/timeline.h"

/* What one reading has made of the rows so far. */
typedef struct track {
    bool is_unreadable;
    bool has_started;
    bool has_turned;
    bool is_not_by_day; /* the days do not fall while the times within each rise */
    int sign;           /* 1 rising, -1 falling, 0 not known yet */
    int year;
    hst_instant last;
} track;

/* What a reading makes of a row, best first. The last two hold for all the rows after it. */
typedef enum verdict { MOVES, REPEATS, TURNS, UNREADABLE } verdict;

static verdict advance(track *so_far, bool has_clock, hst_instant now)
{
    bool is_first = !so_far->has_started;
    int sign = is_first ? 0 : hst_instant_compare(now, so_far->last);
    so_far->is_not_by_day |=
        !has_clock ||
        (!is_first && (now.day == so_far->last.day ? sign < 0 : now.day > so_far->last.day));
    so_far->has_turned |= sign != 0 && sign == -so_far->sign;
    so_far->sign = sign ? sign : so_far->sign;
    so_far->last = now;
    so_far->has_started = true;
    if (so_far->has_turned && so_far->is_not_by_day)
        return TURNS;
    return sign == 0 && !is_first ? REPEATS : MOVES;
}

static verdict add_text(track tracks[READINGS], const char *text)
{
    hst_instant now = {0};
    hst_instant number = {0};
    int year = 0;
    /* 2020.5 is a number, whatever else it could be. */
    bool is_number =
        !tracks[AS_NUMBER].is_unreadable && hst_instant_of_text(text, AS_NUMBER, &year, &number);
    hst_timestamp parsed = {0};
    bool is_timestamp = !is_number && hst_timestamp_parse(text, &parsed);
    bool is_alike_in_all = false;
    verdict best = UNREADABLE;
    for (int reading = 0; reading < READINGS; reading++) {
        track *own = &tracks[reading];
        if (own->is_unreadable)
            continue;
        if (reading >= AS_NUMBER) {
            now = number;
            own->is_unreadable = reading == AS_NUMBER
                                     ? !is_number
                                     : !hst_instant_of_text(text, reading, &year, &now);
        } else if (is_alike_in_all) {
            own->year = year;
        } else {
            own->is_unreadable =
                !is_timestamp || !hst_instant_of_timestamp(&parsed, reading, &own->year, &now);
            is_alike_in_all = !own->is_unreadable && parsed.fields[0].digits == 4;
            year = own->year;
        }
        verdict its = own->is_unreadable ? UNREADABLE : advance(own, parsed.has_clock, now);
        best = its < best ? its : best;
    }
    return best;
}

static verdict add_data(track *only, const hst_column *times, int64_t row)
{
    hst_instant now;
    only->is_unreadable = !hst_column_instant(times, row, AS_NUMBER, &only->year, &now);
    if (only->is_unreadable)
        return UNREADABLE;
    return advance(only, times->type == HST_COLUMN_TIME && now.rest != 0, now);
}

static hst_direction conclude(const track tracks[READINGS], unsigned *readings)
{
    unsigned readable = 0;
    unsigned by_day = 0;
    unsigned steady = 0;
    bool rises = false;
    bool falls = false;
    for (int reading = 0; reading < READINGS; reading++) {
        const track *own = &tracks[reading];
        if (own->is_unreadable)
            continue;
        readable |= 1U << reading;
        by_day |= (unsigned)!own->is_not_by_day << reading;
        steady |= (unsigned)!own->has_turned << reading;
        rises |= !own->has_turned && own->sign > 0;
        falls |= !own->has_turned && own->sign < 0;
    }
    /* Days that fall under one reading may rise under another, along with their hours. */
    if (steady && (by_day & ~steady) && rises)
        falls = true;
    *readings = steady ? steady : by_day ? by_day : readable;
    if (!steady)
        return by_day ? NEWEST_DAY_FIRST : UNSORTED;
    if (!falls)
        return OLDEST_FIRST;
    return rises ? DIRECTION_AMBIGUOUS : NEWEST_FIRST;
}

hst_timeline hst_timeline_survey(const hst_column *times, const int32_t *rows, int64_t count,
                                 hst_date_order date_order)
{
    track tracks[READINGS];
    int only = times->type == HST_COLUMN_NUMBER ? AS_NUMBER : YEAR_MONTH_DAY;
    for (int reading = 0; reading < READINGS; reading++) {
        bool is_other_order = date_order && reading < AS_NUMBER && reading != (int)date_order - 1;
        tracks[reading] = (track){.is_unreadable = times->data ? reading != only : is_other_order,
                                  .year = FIRST_NEARBY_YEAR};
    }
    hst_timeline seen = {.repeat = -1, .turn = -1, .missing = -1, .unreadable = -1};
    if (hst_column_rises(times, rows, count)) {
        seen.direction = OLDEST_FIRST;
        seen.readings = 1U << only;
        return seen;
    }
    for (int64_t i = 0; i < count && seen.unreadable < 0; i++) {
        int64_t row = rows ? rows[i] : i;
        char text[HST_TEXT_SIZE];
        if (times->data ? hst_column_is_missing(times, row) : !*hst_column_text(times, row, text)) {
            seen.missing = seen.missing < 0 ? row : seen.missing;
            continue;
        }
        verdict its = times->data ? add_data(&tracks[only], times, row) : add_text(tracks, text);
        if (its == REPEATS && seen.repeat_count++ == 0)
            seen.repeat = row;
        if (its == TURNS && seen.turn < 0)
            seen.turn = row;
        if (its == UNREADABLE)
            seen.unreadable = row;
    }
    seen.direction = conclude(tracks, &seen.readings);
    return seen;
}
