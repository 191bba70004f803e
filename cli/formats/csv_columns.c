#include "formats/csv_columns.h"

#include "allocate.h"
#include "formats/number.h"
#include "formats/stamp.h"
#include "report.h"
#include "suggest.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const missing_markers[] = {"",     ".",    "-",    "NA", "N/A", "#N/A",
                                              "<NA>", "null", "none", "ND", NULL};
static const char *const date_names[] = {"date", "datetime", "timestamp", NULL};
/* These count only in the first column. */
static const char *const time_names[] = {"t",      "ts",    "ds",   "year",  "month", "week", "day",
                                         "period", "epoch", "unix", "datum", "step",  NULL};
static const char *const index_names[] = {"", "index", "id", "row", "obs", "Unnamed: 0", NULL};

static bool is_among(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strcasecmp(text, *words) == 0)
            return true;
    return false;
}

bool csv_value_parse(const char *text, double *value)
{
    if (number_parse(text, value))
        return true;
    *value = NAN;
    return is_among(text, missing_markers);
}

static const char *cell_text(const csv_records *records, int64_t column)
{
    return column < records->count ? records->cells[column].text : "";
}

static bool is_empty(const csv_records *records)
{
    for (int64_t i = 0; i < records->count; i++)
        if (records->cells[i].length > 0)
            return false;
    return records->count > 0;
}

static hst_status check_separator(const csv_records *records, hst_error *error)
{
    for (int64_t i = 0; i < records->count; i++) {
        const char *other = strpbrk(records->cells[i].text, ";\t|");
        if (other && !records->cells[i].quoted)
            return FAIL(error, HST_INVALID,
                        "%s, line %" PRId64 ": cells seem to be separated by %s; save the file "
                        "with commas between cells and a point in decimals",
                        records->in->name, records->line,
                        *other == ';'   ? "semicolons"
                        : *other == '|' ? "bars"
                                        : "tabs");
    }
    return HST_OK;
}

/* Whether the cells from `first` on are 0, 1, 2, ..., as pandas names columns. */
static bool counts_from_zero(const csv_records *records, int64_t first)
{
    for (int64_t i = first; i < records->count; i++) {
        char name[24];
        snprintf(name, sizeof name, "%" PRId64, i - first);
        if (strcmp(records->cells[i].text, name) != 0)
            return false;
    }
    return true;
}

static bool is_header(const csv_records *records)
{
    if (text_is_stamp(records->cells[0].text))
        return false;
    if (records->count > 1 && records->cells[0].length == 0 && counts_from_zero(records, 1))
        return true;
    for (int64_t i = 0; i < records->count; i++) {
        double value = 0;
        const char *text = records->cells[i].text;
        if (!csv_value_parse(text, &value) && !text_is_stamp(text))
            return true;
    }
    return false;
}

static hst_status read_names(const csv_records *records, csv_columns *columns, hst_error *error)
{
    columns->has_header = is_header(records);
    if (!columns->has_header && records->count > 1 && counts_from_zero(records, 0))
        return FAIL(error, HST_INVALID,
                    "%s, line %" PRId64 ": 0,1,... could be names or values; start the file with "
                    "a line of names that are not numbers",
                    records->in->name, records->line);
    columns->names = memory_new(records->count, sizeof *columns->names, "column names", error);
    if (!columns->names)
        return HST_OUT_OF_MEMORY;
    columns->count = records->count;
    for (int64_t i = 0; i < columns->count; i++) {
        char made_up[32];
        snprintf(made_up, sizeof made_up, "column_%" PRId64, i + 1);
        columns->names[i] = strdup(columns->has_header ? records->cells[i].text : made_up);
        if (!columns->names[i])
            return FAIL(error, HST_OUT_OF_MEMORY, "out of memory for column names");
        if (columns->names[i][0])
            columns->named_count = i + 1;
    }
    return HST_OK;
}

/* An exact name comes first, then a name in another letter case, then a position. */
static hst_status find_column(const char *file, const csv_columns *columns, const char *wanted,
                              int64_t *column, hst_error *error)
{
    for (int pass = 0; pass < 2; pass++) {
        int64_t matches = 0;
        for (int64_t i = 0; i < columns->count; i++) {
            if ((pass == 0 ? strcmp : strcasecmp)(columns->names[i], wanted) == 0) {
                *column = i;
                matches++;
            }
        }
        if (matches > 1)
            return FAIL(error, HST_INVALID,
                        "%s has %" PRId64 " columns named '%s'; give --column a position", file,
                        matches, wanted);
        if (matches == 1)
            return HST_OK;
    }
    uint64_t position = 0;
    if (whole_number_parse(wanted, &position) && position - 1 < (uint64_t)columns->count) {
        *column = (int64_t)position - 1;
        return HST_OK;
    }
    suggestion nearest = {.typed = wanted};
    for (int64_t i = 0; i < columns->count; i++)
        suggestion_offer(&nearest, columns->names[i]);
    return FAIL(error, HST_INVALID, "%s has no column '%s' among its %" PRId64 "%s", file, wanted,
                columns->count, nearest.hint);
}

static bool is_wanted(const csv_columns *columns, int64_t column)
{
    for (int64_t i = 0; i < columns->series_count; i++)
        if (columns->series[i] == column)
            return true;
    return false;
}

/* Whether a word may end before `at`, which is not the start of its text. */
static bool is_word_break(const char *at)
{
    unsigned char before = (unsigned char)at[-1];
    unsigned char after = (unsigned char)at[0];
    return !isalpha(before) || !isalpha(after) || (islower(before) && isupper(after));
}

/* As in "time", "open_time" and "OpenTime", but not "sentiment" or "times". */
static bool has_word(const char *name, const char *word)
{
    for (const char *at = strcasestr(name, word); at; at = strcasestr(at + 1, word))
        if ((at == name || is_word_break(at)) && is_word_break(at + strlen(word)))
            return true;
    return false;
}

static bool holds_times(const csv_columns *columns, int64_t column, const char *first_cell)
{
    const char *name = columns->names[column];
    double number = 0;
    if (is_among(name, date_names))
        return true;
    if (column > 0)
        return text_is_stamp(first_cell) && !number_parse(first_cell, &number);
    return text_is_stamp(first_cell) || is_among(name, time_names) || has_word(name, "date") ||
           has_word(name, "time") || has_word(name, "timestamp") || has_word(name, "datetime");
}

static void find_label(const csv_records *records, csv_columns *columns)
{
    if (columns->named_count < 2)
        return;
    for (int64_t i = 0; i < columns->count; i++) {
        if (!is_wanted(columns, i) && holds_times(columns, i, cell_text(records, i))) {
            columns->label = i;
            columns->is_dated = true;
            if (i + 1 < columns->count && text_is_time_of_day(cell_text(records, i + 1)) &&
                !strchr(cell_text(records, i), ':'))
                columns->clock = i + 1;
            return;
        }
    }
    /* Text that starts with a digit may be a number in a notation that we do not know. */
    double value = 0;
    const char *first = cell_text(records, 0);
    bool is_text =
        isalpha((unsigned char)first[strspn(first, "=@+-'\"(")]) && !csv_value_parse(first, &value);
    if (!is_wanted(columns, 0) && (is_text || is_among(columns->names[0], index_names)))
        columns->label = 0;
}

static hst_status choose_series(const csv_records *records, const word_list *wanted,
                                csv_columns *columns, hst_error *error)
{
    columns->series = memory_new(columns->count, sizeof *columns->series, "the columns", error);
    if (!columns->series)
        return HST_OUT_OF_MEMORY;
    for (int64_t i = 0; i < wanted->count; i++) {
        int64_t column = 0;
        TRY(find_column(records->in->name, columns, wanted->words[i], &column, error));
        if (is_wanted(columns, column))
            return FAIL(error, HST_INVALID, "--column names '%s' twice", columns->names[column]);
        columns->series[columns->series_count++] = column;
    }
    find_label(records, columns);
    for (int64_t i = 0; wanted->count == 0 && i < columns->named_count; i++) {
        bool is_index = i == 0 && columns->is_dated && is_among(columns->names[0], index_names);
        if (i != columns->label && i != columns->clock && !is_index)
            columns->series[columns->series_count++] = i;
    }
    return HST_OK;
}

hst_status csv_columns_read(csv_records *records, const word_list *wanted, csv_columns *columns,
                            hst_error *error)
{
    *columns = (csv_columns){.label = NO_COLUMN, .clock = NO_COLUMN};
    do
        TRY(csv_records_next(records, error));
    while (is_empty(records));
    if (records->count == 0)
        return FAIL(error, HST_INVALID, "%s is empty", records->in->name);
    TRY(check_separator(records, error));
    TRY(read_names(records, columns, error));
    if (columns->has_header) {
        do
            TRY(csv_records_next(records, error));
        while (columns->named_count > 1 && csv_record_is_blank(records));
    }
    if (records->count == 0)
        return FAIL(error, HST_INVALID, "%s has a header and no rows", records->in->name);
    return choose_series(records, wanted, columns, error);
}

void csv_columns_free(csv_columns *columns)
{
    for (int64_t i = 0; i < columns->count; i++)
        free(columns->names[i]);
    free(columns->names);
    free(columns->series);
    *columns = (csv_columns){0};
}
