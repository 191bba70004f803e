/* Puts the rows of a table oldest first. */
#include "base/error.h"
#include "base/memory.h"
#include "features/table/panel.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct timed_row {
    hst_instant when;
    int64_t index;
} timed_row;

static hst_status tell_time(const hst_panel *panel, hst_severity severity, hst_code code,
                            int64_t row, const char *cause, const hst_reporter *to)
{
    char text[HST_TEXT_SIZE];
    const char *name = panel->times.name;
    bool is_named = name && *name;
    return hst_diagnose(to, severity, hst_about(code, -1, row, NAN), "'%.60s'%s%.60s%s %s",
                        hst_column_text(&panel->times, row, text), is_named ? " in column '" : "",
                        is_named ? name : "", is_named ? "'" : "", cause);
}

hst_status hst_panel_refuse_time(const hst_panel *panel, hst_code code, int64_t row,
                                 const hst_reporter *to)
{
    tell_time(panel, HST_REFUSAL, code, row,
              code == HST_CODE_TIME_UNREADABLE
                  ? "is not a date or time like those above it, or like 2020-01-31 09:30"
                  : "begins dates that can be read in more than one order, depending on which "
                    "field is the day",
              to);
    return HST_INVALID;
}

static int by_time(const void *first, const void *second)
{
    const timed_row *a = first;
    const timed_row *b = second;
    int order = hst_instant_compare(a->when, b->when);
    return order ? order : (a->index > b->index) - (a->index < b->index);
}

/* Sorts by the first reading, and gives whether the others agree. */
static bool rank(const hst_panel *panel, const int32_t *rows, int64_t count, timed_row *sorted,
                 int32_t *ranks, int64_t *distinct)
{
    int first = __builtin_ctz(panel->readings);
    for (int reading = first; reading < READINGS; reading++) {
        int year = FIRST_NEARBY_YEAR;
        int64_t timed = 0;
        if (!(panel->readings >> reading & 1))
            continue;
        for (int64_t i = 0; i < count; i++) {
            hst_instant when;
            if (hst_column_instant(&panel->times, rows ? rows[i] : i, reading, &year, &when))
                sorted[reading == first ? timed++ : ranks[i]] = (timed_row){when, i};
            else
                ranks[i] = -1;
        }
        for (int64_t i = 1; reading != first && i < *distinct; i++)
            if (hst_instant_compare(sorted[i - 1].when, sorted[i].when) >= 0)
                return false;
        qsort(sorted, (size_t)timed, sizeof *sorted, by_time);
        for (int64_t i = 0; i < timed; i++) {
            *distinct += i == 0 || hst_instant_compare(sorted[i].when, sorted[i - 1].when) != 0;
            ranks[sorted[i].index] = (int32_t)(*distinct - 1);
        }
    }
    return true;
}

hst_status hst_panel_rank_times(const hst_panel *panel, const int32_t *rows, int64_t count,
                                int32_t *ranks, int64_t *distinct, const hst_reporter *to)
{
    if (hst_column_rises(&panel->times, rows, count)) {
        for (*distinct = 0; *distinct < count; ++*distinct)
            ranks[*distinct] = (int32_t)*distinct;
        return HST_OK;
    }
    timed_row *sorted = hst_zeroed(count, sizeof *sorted, "sorting the rows", to->error);
    if (!sorted)
        return HST_OUT_OF_MEMORY;
    *distinct = 0;
    bool do_agree = rank(panel, rows, count, sorted, ranks, distinct);
    free(sorted);
    return do_agree ? HST_OK : hst_panel_refuse_time(panel, HST_CODE_DATE_ORDER_AMBIGUOUS, 0, to);
}

/* A counting sort, so rows of one time keep their order. One without a time stays after the row
 * above it. */
static hst_status sort_rows(hst_panel *panel, int64_t *repeat, const hst_reporter *to)
{
    int32_t *ranks = hst_zeroed(2 * panel->rows + 1, sizeof *ranks, "sorting the rows", to->error);
    int64_t distinct = 0;
    hst_status status = ranks ? hst_panel_rank_times(panel, NULL, panel->rows, ranks, &distinct, to)
                              : HST_OUT_OF_MEMORY;
    if (status == HST_OK) {
        int32_t *next = ranks + panel->rows;
        for (int64_t row = 0; row < panel->rows; row++) {
            ranks[row] = ranks[row] >= 0 ? ranks[row] : row > 0 ? ranks[row - 1] : 0;
            next[ranks[row] + 1]++;
        }
        for (int64_t i = 1; i < distinct; i++)
            next[i] += next[i - 1];
        for (int32_t row = 0; row < panel->rows; row++)
            panel->step_rows[next[ranks[row]]++] = row;
    }
    /* Sorting brings together the rows of one time, which may be of several series. */
    for (int64_t step = 1; status == HST_OK && *repeat < 0 && step < panel->rows; step++) {
        int32_t row = panel->step_rows[step];
        if (ranks[row] == ranks[panel->step_rows[step - 1]] &&
            !hst_column_is_missing(&panel->times, row))
            *repeat = row;
    }
    free(ranks);
    return status;
}

/* It reverses the rows, or with a place for the first that repeats a time, sorts them. */
static hst_status reorder(hst_panel *panel, int64_t *repeat, const hst_reporter *to)
{
    if (panel->rows > HST_MAX_ARRANGED_ROWS)
        return HST_FAIL(to->error, HST_INVALID, "a table of over %d rows must be oldest first",
                        HST_MAX_ARRANGED_ROWS);
    panel->keys = hst_zeroed(1, sizeof *panel->keys, "the rows' order", to->error);
    panel->cells = hst_zeroed(panel->rows, sizeof *panel->cells, "the rows' order", to->error);
    panel->step_rows = hst_zeroed(panel->rows, sizeof(int32_t), "the rows' order", to->error);
    if (!panel->keys || !panel->cells || !panel->step_rows)
        return HST_OUT_OF_MEMORY;
    panel->keys->cell_count = panel->rows;
    if (repeat)
        HST_TRY(sort_rows(panel, repeat, to));
    for (int32_t step = 0; step < panel->rows; step++) {
        if (!repeat)
            panel->step_rows[step] = (int32_t)(panel->rows - 1 - step);
        panel->cells[step] = (hst_cell){panel->step_rows[step], step};
    }
    return HST_OK;
}

/* Trades within one second are listed in the table's own direction; hours of a day may not be. */
static bool repeats_a_day(const hst_panel *panel, int64_t row)
{
    char text[HST_TEXT_SIZE];
    return row >= 0 && !strchr(hst_column_text(&panel->times, row, text), ':') &&
           strspn(text, "0123456789") <= 8;
}

static hst_status check_direction(const hst_panel *panel, const hst_timeline *seen,
                                  const hst_reporter *to)
{
    bool repeats_day = repeats_a_day(panel, seen->repeat);
    if (seen->direction == UNSORTED)
        return tell_time(panel, HST_REFUSAL, HST_CODE_OUT_OF_ORDER, seen->turn, "is out of order",
                         to);
    if (seen->direction == NEWEST_FIRST && repeats_day)
        return tell_time(panel, HST_REFUSAL, HST_CODE_FALLING_DATES_REPEAT, seen->repeat,
                         "repeats, and the newest date is first", to);
    bool is_told = panel->table.key_rule == HST_KEY_DECLINED;
    if (repeats_day && seen->repeat_count > 1 && 4 * seen->repeat_count >= panel->rows && !is_told)
        return tell_time(panel, HST_REFUSAL, HST_CODE_DATES_OFTEN_REPEAT, seen->repeat,
                         "repeats, as many dates do", to);
    if (seen->direction == OLDEST_FIRST)
        return HST_OK;
    return HST_NOTE_THAT(to, hst_about_table(HST_CODE_NEWEST_FIRST),
                         "the newest %s is first, so the rows are taken oldest first",
                         seen->direction == NEWEST_FIRST ? "row" : "day");
}

static hst_status order_by_time(hst_panel *panel, const hst_timeline *seen, const hst_reporter *to)
{
    bool must_sort = panel->table.row_order == HST_ROWS_SORT;
    if (seen->unreadable >= 0)
        return hst_panel_refuse_time(panel, HST_CODE_TIME_UNREADABLE, seen->unreadable, to);
    if (seen->direction == DIRECTION_AMBIGUOUS)
        return hst_panel_refuse_time(panel, HST_CODE_DATE_ORDER_AMBIGUOUS, 0, to);
    if (!must_sort)
        HST_TRY(check_direction(panel, seen, to));
    int64_t repeat = seen->repeat;
    if (seen->direction != OLDEST_FIRST)
        HST_TRY(
            reorder(panel, must_sort || seen->direction == NEWEST_DAY_FIRST ? &repeat : NULL, to));
    if (repeat >= 0)
        HST_TRY(tell_time(panel, panel->table.key_rule == HST_KEY_DECLINED ? HST_NOTE : HST_WARNING,
                          HST_CODE_TIME_REPEATS, repeat,
                          "repeats the row before, and each row still counts as a step", to));
    if (seen->missing >= 0)
        HST_TRY(HST_WARN(to, hst_about(HST_CODE_TIME_MISSING, -1, seen->missing, NAN),
                         "the time is missing, so the row is a step between its neighbours"));
    return HST_OK;
}

hst_status hst_panel_arrange(hst_panel *panel, const hst_reporter *to)
{
    const hst_table *table = &panel->table;
    HST_TRY(hst_panel_consider_keys(panel, to));
    if (panel->info.is_split)
        return table->is_wide ? hst_panel_check_density(panel, to) : HST_OK;
    hst_timeline seen = {.direction = UNSORTED};
    if (panel->times.type != HST_COLUMN_NONE)
        seen = hst_timeline_survey(&panel->times, NULL, panel->rows, table->date_order);
    panel->readings = seen.readings;
    if (table->row_order == HST_ROWS_OLDEST_FIRST || table->row_order == HST_ROWS_NEWEST_FIRST)
        return table->row_order == HST_ROWS_NEWEST_FIRST ? reorder(panel, NULL, to) : HST_OK;
    if (panel->times.type != HST_COLUMN_NONE && !table->is_index)
        return order_by_time(panel, &seen, to);
    if (table->row_order == HST_ROWS_SORT)
        return HST_REFUSE(to, hst_about_table(HST_CODE_NO_TIMES),
                          "there is no column of dates to sort by");
    bool is_lone_column = panel->info.series == 1 && panel->times.type == HST_COLUMN_NONE;
    if (table->is_array || is_lone_column || seen.direction == OLDEST_FIRST)
        return HST_OK;
    return HST_NOTE_THAT(to, hst_about_table(HST_CODE_NO_TIMES),
                         "there is no column of dates, so the first row is taken as the oldest");
}
