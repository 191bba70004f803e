#include "csv/table_order.h"

#include "base/memory.h"
#include "base/size.h"
#include "csv/table_move.h"
#include "csv/timeline.h"
#include "support/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { NO_ROW = -1 };

/* What one pass over the labels shows. The rows are the first of each kind. */
typedef struct survey {
    timeline_order order;
    int64_t repeat;
    int64_t repeat_count;
    int64_t turn;
    int64_t unreadable;
} survey;

typedef struct timed_row {
    moment when;
    int64_t row;
} timed_row;

typedef struct orderer {
    table *t;
    const ordering *facts;
    survey seen;
    int64_t *places; /* each row's position in time; rows of the same time share one */
    int64_t place_count;
} orderer;

static void take_survey(orderer *o)
{
    timeline times = {0};
    int given = o->facts->how->date_order;
    for (int way = 0; given && way < FIELD_ORDERS; way++)
        times.readings[way].is_unreadable = way != given - 1;
    survey seen = {.repeat = NO_ROW, .turn = NO_ROW, .unreadable = NO_ROW};
    for (int64_t row = 0; row < o->t->row_count && seen.unreadable == NO_ROW; row++) {
        timeline_step step = timeline_add(&times, table_label(o->t, row));
        if (step == TIMELINE_REPEATS && seen.repeat_count++ == 0)
            seen.repeat = row;
        if (step == TIMELINE_TURNS && seen.turn == NO_ROW)
            seen.turn = row;
        if (step == TIMELINE_UNREADABLE)
            seen.unreadable = row;
    }
    seen.order = timeline_result(&times, &o->t->ways);
    o->seen = seen;
}

static hst_status refuse(const orderer *o, int64_t row, const char *cause, hst_error *error)
{
    return HST_FAIL(error, HST_INVALID, "%s, line %" PRId64 ": '%.60s' in column '%.60s' %s",
                    o->t->file, o->t->rows[row].line, table_label(o->t, row), o->t->label_name,
                    cause);
}

static hst_status refuse_field_order(const orderer *o, hst_error *error)
{
    return refuse(o, 0,
                  "begins dates whose order depends on which field is the day; give --date-order "
                  "dmy, mdy or ymd",
                  error);
}

static int by_time(const void *first, const void *second)
{
    const timed_row *a = first;
    const timed_row *b = second;
    int order = moment_compare(a->when, b->when);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

/* Sorts by the first way of reading the labels, and gives whether the others agree. */
static bool rank_rows(orderer *o, timed_row *sorted)
{
    const table *t = o->t;
    int first_way = __builtin_ctz(t->ways);
    for (int way = first_way; way < WAYS; way++) {
        if (!(t->ways >> way & 1))
            continue;
        int year = 2000;
        for (int64_t row = 0; row < t->row_count; row++) {
            int64_t at = way == first_way ? row : o->places[row];
            moment when = {0};
            moment_read(table_label(t, row), way, &year, &when);
            sorted[at] = (timed_row){when, row};
        }
        if (way != first_way) {
            for (int64_t place = 1; place < o->place_count; place++)
                if (moment_compare(sorted[place - 1].when, sorted[place].when) >= 0)
                    return false;
            continue;
        }
        qsort(sorted, (size_t)t->row_count, sizeof *sorted, by_time);
        for (int64_t i = 0; i < t->row_count; i++) {
            o->place_count += i == 0 || moment_compare(sorted[i].when, sorted[i - 1].when) != 0;
            o->places[sorted[i].row] = o->place_count - 1;
        }
    }
    return true;
}

static hst_status find_places(orderer *o, hst_error *error)
{
    if (o->places)
        return HST_OK;
    o->places = hst_zeroed(o->t->row_count, sizeof *o->places, "sorting the rows", error);
    timed_row *sorted = hst_zeroed(o->t->row_count, sizeof *sorted, "sorting the rows", error);
    hst_status status = o->places && sorted ? HST_OK : HST_OUT_OF_MEMORY;
    if (status == HST_OK && !rank_rows(o, sorted))
        status = refuse_field_order(o, error);
    free(sorted);
    return status;
}

/* With no dates, each key's first row goes beside the others' first. */
static hst_status place_by_count(orderer *o, hst_error *error)
{
    const row_keys *keys = o->facts->keys;
    int64_t rows = o->t->row_count;
    o->places = hst_zeroed(rows + keys->count, sizeof *o->places, "the rows", error);
    if (!o->places)
        return HST_OUT_OF_MEMORY;
    int64_t *counts = o->places + rows;
    for (int64_t i = 0; i < rows; i++) {
        int64_t row = o->facts->how->row_order == ROWS_NEWEST_FIRST ? rows - 1 - i : i;
        o->places[row] = counts[keys->of_row[row]]++;
        o->place_count = hst_max(o->place_count, o->places[row] + 1);
    }
    free(o->t->label_name);
    o->t->label_name = NULL;
    o->t->ways = 0;
    return HST_OK;
}

static bool often_repeats(const orderer *o)
{
    return 4 * o->seen.repeat_count >= o->t->row_count;
}

/* Splits the rows if that is certain, refuses if it may be meant, and otherwise does nothing. */
static hst_status consider_keys(orderer *o, hst_error *error)
{
    const ordering *facts = o->facts;
    const row_keys *keys = facts->keys;
    const survey *seen = &o->seen;
    table *t = o->t;
    if (!facts->key_name || (keys->count < 2 && facts->certainty != KEY_GIVEN))
        return HST_OK;
    bool is_dated = facts->is_dated && seen->unreadable == NO_ROW;
    bool overlaps = is_dated && (seen->turn != NO_ROW || often_repeats(o));
    bool keys_repeat = 2 * keys->count <= t->row_count;
    if (facts->certainty == KEY_GIVEN || (facts->certainty == KEY_NAMED && overlaps)) {
        HST_TRY(is_dated ? find_places(o, error) : place_by_count(o, error));
        HST_TRY(table_split(t, keys, o->places, o->place_count, error));
        if (facts->certainty != KEY_GIVEN)
            notice("%s: the rows are split by '%s' into %" PRId64 " series", t->file,
                   facts->key_name, t->series_count);
        return HST_OK;
    }
    if (!keys_repeat || !(facts->certainty == KEY_NAMED || overlaps))
        return HST_OK;
    int64_t row = 1;
    while (keys->of_row[row] == 0)
        row++;
    return HST_FAIL(error, HST_INVALID,
                    "%s, line %" PRId64
                    ": column '%.60s' changes from '%.40s' to '%.40s'; give --by "
                    "'%.60s' if these are different series, or else --by none",
                    t->file, t->rows[row].line, facts->key_name, keys->names[0], keys->names[1],
                    facts->key_name);
}

static hst_status order_undated(const orderer *o, hst_error *error)
{
    const reading *how = o->facts->how;
    if (how->row_order == ROWS_SORT)
        return HST_FAIL(error, HST_INVALID,
                        "%s has no column of dates to sort by; give --date-column", o->t->file);
    if (!o->facts->has_one_column && !how->date_column && o->seen.order != OLDEST_FIRST)
        notice("%s has no column of dates, so its first row is taken as the oldest", o->t->file);
    return HST_OK;
}

/* Trades within one second are listed in the file's own direction; hours of a day may not be. */
static bool tells_time_of_day(const char *label)
{
    return strchr(label, ':') || strspn(label, "0123456789") > 8;
}

static hst_status order_by_date(orderer *o, hst_error *error)
{
    table *t = o->t;
    const survey *seen = &o->seen;
    bool must_sort = o->facts->how->row_order == ROWS_SORT;
    if (seen->order == ORDER_AMBIGUOUS)
        return refuse_field_order(o, error);
    if (seen->order == UNSORTED && !must_sort)
        return refuse(o, seen->turn,
                      "is out of order; give --row-order sort, or oldest-first to keep the rows as "
                      "they are, or --by COLUMN if the file has several series",
                      error);
    bool repeats_day = seen->repeat != NO_ROW && !tells_time_of_day(table_label(t, seen->repeat));
    if (seen->order == NEWEST_FIRST && repeats_day && !must_sort)
        return refuse(o, seen->repeat,
                      "repeats, and the newest date is first; give --row-order newest-first to "
                      "reverse every row, sort to keep the order within a date, or --by COLUMN if "
                      "the file has several series",
                      error);
    if (repeats_day && seen->repeat_count > 1 && often_repeats(o) && !must_sort &&
        !o->facts->how->key_column)
        return refuse(o, seen->repeat,
                      "repeats, as many dates do; give --by COLUMN if the file has several series, "
                      "or else --by none",
                      error);
    bool sorts = must_sort || seen->order == NEWEST_DAY_FIRST;
    if (sorts)
        HST_TRY(find_places(o, error));
    if (seen->repeat != NO_ROW)
        notice("%s, line %" PRId64 ": '%s' repeats the row before; each row still counts as a "
               "step, unless --by names a column that tells series apart",
               t->file, t->rows[seen->repeat].line, t->label_name);
    if (seen->order != OLDEST_FIRST && !must_sort)
        notice("%s has its newest %s first; the rows are put oldest first", t->file,
               sorts ? "day" : "row");
    if (sorts)
        return table_sort(t, o->places, o->place_count, error);
    if (seen->order == NEWEST_FIRST)
        table_reverse(t);
    return HST_OK;
}

static hst_status put_in_order(orderer *o, hst_error *error)
{
    int given = o->facts->how->row_order;
    bool is_given = given == ROWS_OLDEST_FIRST || given == ROWS_NEWEST_FIRST;
    o->seen.order = UNSORTED;
    if (o->t->label_name)
        take_survey(o);
    if (o->facts->is_dated && o->seen.unreadable != NO_ROW && !is_given)
        return refuse(
            o, o->seen.unreadable,
            "is not a date or time like those above it, or like 2020-01-31 09:30; "
            "--row-order oldest-first or newest-first takes the rows without reading them",
            error);
    HST_TRY(consider_keys(o, error));
    if (o->t->key_count > 0)
        return HST_OK;
    if (given == ROWS_NEWEST_FIRST)
        table_reverse(o->t);
    if (is_given)
        return HST_OK;
    return o->facts->is_dated ? order_by_date(o, error) : order_undated(o, error);
}

hst_status table_put_in_order(table *rows, const ordering *facts, hst_error *error)
{
    orderer o = {.t = rows, .facts = facts};
    hst_status status = put_in_order(&o, error);
    free(o.places);
    return status;
}
