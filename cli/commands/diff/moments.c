#include "commands/diff/moments.h"

#include "base/error.h"

#include <strings.h>

/* From the last row back, since that is the one near enough to settle a two-digit year's century.
 * False unless every row can be read and none runs backwards. */
static bool read_rows(const table *rows, int way, moment *moments)
{
    int year = 2000;
    for (int64_t row = rows->row_count - 1; row >= 0; row--)
        if (!moment_read(table_label(rows, row), way, &year, &moments[row]) ||
            (row + 1 < rows->row_count && moment_compare(moments[row], moments[row + 1]) > 0))
            return false;
    return true;
}

/* Whether the ways in `ways` disagree on the first date or the last. */
static bool is_ambiguous(const table *rows, unsigned ways)
{
    const char *ends[] = {table_label(rows, 0), table_label(rows, rows->row_count - 1)};
    for (int way = 0; way < FIELD_ORDERS; way++) {
        for (int end = 0; end < 2 && ways >> way & 1; end++) {
            int years[] = {2000, 2000};
            moment first;
            moment other;
            if (moment_read(ends[end], __builtin_ctz(ways), &years[0], &first) &&
                moment_read(ends[end], way, &years[1], &other) && moment_compare(first, other) != 0)
                return true;
        }
    }
    return false;
}

/* The reader takes 20200131 as a number, which orders it as well. */
static unsigned ways_as_dates(const table *rows)
{
    unsigned ways = rows->ways & ((1U << FIELD_ORDERS) - 1);
    bool is_compact = !ways && rows->ways && text_is_stamp(table_label(rows, 0));
    return is_compact ? 1U << YEAR_MONTH_DAY : ways;
}

/* Whether the fields come in one pattern, so that what orders one file's orders the other's. */
static bool are_spelt_alike(const table *const tables[2])
{
    stamp stamps[2];
    return stamp_parse(table_label(tables[0], 0), &stamps[0]) &&
           stamp_parse(table_label(tables[1], 0), &stamps[1]) &&
           (stamps[0].fields[0].digits == 4) == (stamps[1].fields[0].digits == 4) &&
           (stamps[0].fields[0].digits == 0) == (stamps[1].fields[0].digits == 0) &&
           (stamps[0].fields[1].digits == 0) == (stamps[1].fields[1].digits == 0);
}

hst_status moments_of_both(const table *const tables[2], moment *const moments[2], bool *are_dated,
                           hst_error *error)
{
    unsigned ways[] = {ways_as_dates(tables[0]), ways_as_dates(tables[1])};
    /* Numbers under different names may be years in one file and row numbers in the other. */
    if (!ways[0] && !ways[1] && tables[0]->ways && tables[1]->ways &&
        strcasecmp(tables[0]->label_name, tables[1]->label_name) == 0) {
        ways[0] = tables[0]->ways;
        ways[1] = tables[1]->ways;
    }
    *are_dated = ways[0] && ways[1];
    unsigned shared = *are_dated && are_spelt_alike(tables) ? ways[0] & ways[1] : 0;
    for (int i = 0; *are_dated && i < 2; i++) {
        if (!shared && is_ambiguous(tables[i], ways[i]))
            return HST_FAIL(
                error, HST_INVALID,
                "%s: '%.60s' can be read in more than one order; give --date-order dmy, "
                "mdy or ymd",
                tables[i]->file, table_label(tables[i], 0));
        *are_dated = read_rows(tables[i], __builtin_ctz(shared ? shared : ways[i]), moments[i]);
    }
    return HST_OK;
}
