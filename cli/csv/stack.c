#include "csv/stack.h"

#include "base/error.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { QUARTERS = 4, MONTHS = 12 };

static const char *dated(const char *name, hst_time_part part, char date[HST_TEXT_SIZE])
{
    snprintf(date, HST_TEXT_SIZE, "2000%s%s", part == HST_PART_MONTH ? "-" : "", name);
    return date;
}

/* As Jan, 01 and Q1 do. */
static bool names_period(const char *name, hst_time_part part)
{
    char date[HST_TEXT_SIZE];
    return ((*name | ' ') == 'q') == (part == HST_PART_QUARTER) && !strpbrk(name, "-/ ") &&
           hst_text_is_timestamp(dated(name, part, date));
}

/* 0 unless the rows are years. */
static int64_t count_periods(const table *grid, hst_time_part part)
{
    for (int other = HST_PART_LEAD + 1; other < HST_TIME_PARTS; other++)
        if (grid->texts[other].name)
            return 0;
    const char *year = grid->label_name ? text_column_cell(grid->texts, 0) : "";
    if (strspn(year, "0123456789") != 4 || year[4])
        return 0;
    int64_t count = 0;
    for (int64_t series = 0; series < grid->series_count; series++)
        count += names_period(grid->names[series], part);
    return count;
}

bool table_may_stack(const table *grid)
{
    return count_periods(grid, HST_PART_MONTH) == MONTHS ||
           count_periods(grid, HST_PART_QUARTER) == QUARTERS;
}

/* A row from Oct to Sep may be named for the year of either. The header is read, and not the chosen
 * columns, so that --column cannot hide that. */
static hst_status check_calendar_order(const char *file, const csv_header *header,
                                       hst_time_part part, hst_error *error)
{
    const char *before = NULL;
    for (int64_t column = 0; column < header->count; column++) {
        const char *name = header->names[column];
        if (!names_period(name, part))
            continue;
        char dates[2][HST_TEXT_SIZE];
        const char *texts[] = {dated(before ? before : name, part, dates[0]),
                               dated(name, part, dates[1])};
        hst_table pair = {sizeof pair, hst_array_matrix((double[2]){0}, NULL, HST_F64, 1, 2),
                          .times = {{.type = HST_COLUMN_TEXT, .texts = texts}},
                          .row_order = HST_ROWS_SORT};
        HST_SCOPED(panel) sorted = NULL;
        HST_TRY(hst_panel_create(&pair, &sorted, NULL, error));
        if (hst_panel_row(sorted, 0, 0) != 0)
            return HST_FAIL(error, HST_INVALID,
                            "%s, line %" PRId64 ": '%s' follows '%s', so the columns are not in "
                            "calendar order and their years are in doubt, as in a water or fiscal "
                            "year; --stack needs one calendar year in each row",
                            file, header->line, name, before);
        before = name;
    }
    return HST_OK;
}

static hst_status add_row(const table *grid, int64_t row, int64_t series, hst_time_part part,
                          table *stacked, hst_error *error)
{
    int64_t next = stacked->row_count++;
    stacked->values[next] = grid->values[row * grid->series_count + series];
    *stacked->styles = grid->styles[series];
    stacked->lines[next] = grid->lines[row];
    for (int i = 0; i <= KEY_COLUMN; i++)
        if (grid->texts[i].name)
            HST_TRY(text_column_add(&stacked->texts[i], next,
                                    text_column_cell(&grid->texts[i], row), error));
    return text_column_add(&stacked->texts[part], next, grid->names[series], error);
}

static hst_status fill(const table *grid, hst_time_part part, table *stacked, hst_error *error)
{
    const char *part_name = part == HST_PART_MONTH ? "month" : "quarter";
    int64_t rows = grid->row_count * count_periods(grid, part);
    if (!(stacked->values = hst_zeroed(rows, sizeof(double), "the values", error)) ||
        !(stacked->lines = hst_zeroed(rows, sizeof(int64_t), "the rows", error)) ||
        !(stacked->styles = hst_zeroed(1, sizeof(number_style), "the columns", error)) ||
        !(stacked->names = hst_zeroed(1, sizeof(char *), "column names", error)))
        return HST_OUT_OF_MEMORY;
    bool has_memory = (stacked->names[stacked->series_count++] = strdup("value")) &&
                      (stacked->label_name = strdup(part_name));
    for (int i = 0; has_memory && i <= KEY_COLUMN; i++) {
        const char *name = i == (int)part ? part_name : grid->texts[i].name;
        has_memory = !name || (stacked->texts[i].name = strdup(name));
    }
    if (!has_memory)
        return HST_FAIL_MEMORY(error, "column names");
    for (int64_t row = 0; row < grid->row_count; row++)
        for (int64_t series = 0; series < grid->series_count; series++)
            if (names_period(grid->names[series], part))
                HST_TRY(add_row(grid, row, series, part, stacked, error));
    return HST_OK;
}

hst_status table_stack(table *grid, const csv_header *header, hst_error *error)
{
    hst_time_part part = count_periods(grid, HST_PART_MONTH) ? HST_PART_MONTH : HST_PART_QUARTER;
    if (count_periods(grid, part) == 0)
        return HST_FAIL(
            error, HST_INVALID,
            "%s: --stack needs a column of years, and columns named as Jan, 1 or Q1 are",
            grid->file);
    HST_TRY(check_calendar_order(grid->file, header, part, error));
    table stacked = {.file = grid->file, .roles = grid->roles};
    stacked.roles.is_index = false;
    hst_status status = fill(grid, part, &stacked, error);
    table_free(grid);
    *grid = stacked;
    return status;
}
