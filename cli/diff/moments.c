#include "diff/moments.h"

#include "formats/number.h"
#include "formats/stamp.h"
#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* The ways to read a date are the orders of its fields, and then as a plain number. */
enum { AS_NUMBER = FIELD_ORDERS, WAYS, SECONDS_A_DAY = 86400 };

static bool read_moment(const char *text, int way, int *year, moment *when)
{
    double number = 0;
    bool is_number = number_parse(text, &number);
    if (way == AS_NUMBER) {
        char *end = NULL;
        int64_t whole = strtoll(text, &end, 10);
        *when = *end || fabs(number) >= 0x1p63
                    ? (moment){0, number}
                    : (moment){whole / SECONDS_A_DAY, (double)(whole % SECONDS_A_DAY)};
        return is_number && isfinite(number);
    }
    stamp parsed;
    long day = 0;
    if ((is_number && !text_is_stamp(text)) || !stamp_parse(text, &parsed) ||
        !stamp_day(&parsed, (field_order)way, year, &day))
        return false;
    *when = (moment){day, parsed.seconds};
    return true;
}

/* From the last row back, since that is the one near enough to settle a two-digit year's century.
 * False unless every row can be read and none runs backwards. `moments` may be NULL. */
static bool read_rows(const table *rows, int way, moment *moments, moment ends[2])
{
    int year = 2020;
    for (int64_t row = rows->row_count - 1; row >= 0; row--) {
        moment when;
        if (!read_moment(table_label(rows, row), way, &year, &when))
            return false;
        if (row == rows->row_count - 1)
            ends[1] = when;
        else if (moment_less(when, ends[0]) > 0)
            return false;
        ends[0] = when;
        if (moments)
            moments[row] = when;
    }
    return rows->row_count > 0;
}

typedef struct readings {
    bool works[WAYS];
    int first; /* WAYS if none works */
    bool is_ambiguous;
} readings;

static readings try_every_way(const table *rows)
{
    readings found = {.first = WAYS};
    moment ends[WAYS][2] = {0};
    for (int way = 0; rows->label_name && way < WAYS; way++) {
        found.works[way] = read_rows(rows, way, NULL, ends[way]);
        if (found.works[way] && found.first == WAYS)
            found.first = way;
        else if (found.works[way] && way != AS_NUMBER)
            found.is_ambiguous |= moment_less(ends[way][0], ends[found.first][0]) != 0 ||
                                  moment_less(ends[way][1], ends[found.first][1]) != 0;
    }
    return found;
}

static hst_status refuse_ambiguous(const char *date, hst_error *error)
{
    return FAIL(error, HST_INVALID,
                "'%s' can be read in more than one order; spell both dates alike, or year first",
                date);
}

hst_status moments_of_both(const table *const tables[2], moment *const moments[2], bool *are_dated,
                           hst_error *error)
{
    readings found[2] = {try_every_way(tables[0]), try_every_way(tables[1])};
    int shared = 0;
    while (shared < WAYS && !(found[0].works[shared] && found[1].works[shared]))
        shared++;
    /* Numbers under different names may be years in one file and row numbers in the other. */
    *are_dated = shared == AS_NUMBER ? strcasecmp(tables[0]->label_name, tables[1]->label_name) == 0
                                     : found[0].first < AS_NUMBER && found[1].first < AS_NUMBER;
    for (int i = 0; *are_dated && i < 2; i++) {
        moment ends[2] = {0};
        if (shared == WAYS && found[i].is_ambiguous)
            return refuse_ambiguous(table_label(tables[i], 0), error);
        read_rows(tables[i], shared < WAYS ? shared : found[i].first, moments[i], ends);
    }
    return HST_OK;
}

/* The last moment of the year, quarter, month or day that `text` names, or its own time. */
static bool read_limit(const char *text, int way, moment *limit)
{
    int year = 2020;
    stamp parsed = {{{0, 4}, {12, 2}}, .field_count = 2};
    uint64_t number = 0;
    if (way == AS_NUMBER || strchr(text, ':'))
        return read_moment(text, way, &year, limit);
    if (strlen(text) == 4 && whole_number_parse(text, &number))
        parsed.fields[0].value = (int)number;
    else if (!text_is_stamp(text) || !stamp_parse(text, &parsed))
        return false;
    long day = 0;
    if (!stamp_day(&parsed, (field_order)way, &year, &day))
        return false;
    if (parsed.field_count == 2) {
        int month = parsed.fields[way == YEAR_MONTH_DAY].value + (strpbrk(text, "Qq") ? 2 : 0);
        stamp next = {{{year + month / 12, 4}, {month % 12 + 1, 2}}, .field_count = 2};
        stamp_day(&next, YEAR_MONTH_DAY, &year, &day);
        day--;
    }
    *limit = (moment){day, nextafter(SECONDS_A_DAY, 0)};
    return true;
}

hst_status moments_rows_until(const table *rows, const char *text, int64_t *count, hst_error *error)
{
    readings found = try_every_way(rows);
    moment limit = {0};
    if (found.first == WAYS)
        return FAIL(error, HST_INVALID, "its column '%s' does not hold dates", rows->label_name);
    bool is_alike = read_limit(text, found.first, &limit);
    if (!is_alike && (found.first == AS_NUMBER || !read_limit(text, YEAR_MONTH_DAY, &limit)))
        return FAIL(error, HST_INVALID, "'%s' is not a date like its '%s'", text,
                    table_label(rows, 0));
    if (!is_alike && found.is_ambiguous)
        return refuse_ambiguous(table_label(rows, 0), error);
    int year = 2020;
    moment when = {0};
    for (*count = rows->row_count; *count > 0; --*count)
        if (read_moment(table_label(rows, *count - 1), found.first, &year, &when) &&
            moment_less(when, limit) <= 0)
            break;
    return HST_OK;
}
