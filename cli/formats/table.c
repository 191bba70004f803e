#include "formats/table.h"

#include "allocate.h"
#include "formats/csv_columns.h"
#include "formats/timeline.h"
#include "matrix.h"
#include "report.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What a column has held so far. One that has only text is left out; a mixture is refused. */
typedef struct tally {
    bool has_number;
    int64_t text_line; /* of the first cell of text, or 0 */
    char text[48];
} tally;

typedef struct reader {
    const char *file;
    csv_records records;
    csv_columns columns;
    bool chosen; /* the user named the columns */
    tally *tallies;
    timeline times;
    bool order_is_unknown;
    int64_t first_repeat_line;
    int64_t filled_rows; /* up to the last line that is not blank */
    table *result;
    int64_t value_capacity;
    int64_t row_capacity;
    int64_t label_capacity;
    int64_t label_size;
} reader;

static hst_status refuse_text(const reader *r, int64_t series, hst_error *error)
{
    const tally *seen = &r->tallies[series];
    return FAIL(error, HST_INVALID,
                "%s, line %" PRId64 ": '%s' in column '%s' is not a number such as -1234.5, nor a "
                "missing value such as NA",
                r->file, seen->text_line, seen->text, r->columns.names[r->columns.series[series]]);
}

/* As $12, 1,234.5 and 5% are. */
static bool is_number_in_other_notation(const char *text)
{
    const char *first = text;
    while (*first && !isalnum((unsigned char)*first))
        first++;
    return isdigit((unsigned char)*first) && !text_is_stamp(text);
}

static hst_status read_value(reader *r, int64_t series, double *value, hst_error *error)
{
    int64_t column = r->columns.series[series];
    const char *text = column < r->records.count ? r->records.cells[column].text : "";
    tally *seen = &r->tallies[series];
    if (csv_value_parse(text, value)) {
        seen->has_number |= !isnan(*value);
    } else if (!seen->text_line) {
        seen->text_line = r->records.line;
        snprintf(seen->text, sizeof seen->text, "%s", text);
        if (r->chosen || is_number_in_other_notation(text))
            return refuse_text(r, series, error);
    }
    return seen->has_number && seen->text_line ? refuse_text(r, series, error) : HST_OK;
}

static hst_status check_order(reader *r, const char *label, hst_error *error)
{
    if (r->order_is_unknown)
        return HST_OK;
    timeline_step step = timeline_add(&r->times, label);
    if (step == TIMELINE_REPEATS && !r->first_repeat_line)
        r->first_repeat_line = r->records.line;
    r->order_is_unknown = step >= TIMELINE_TURNS;
    if (!r->order_is_unknown || !r->columns.is_dated)
        return HST_OK;
    return FAIL(error, HST_INVALID, "%s, line %" PRId64 ": '%.60s' in column '%s' %s", r->file,
                r->records.line, label, r->columns.names[r->columns.label],
                step == TIMELINE_TURNS
                    ? "is out of order; sort the rows by time"
                    : "is not a date or time like those above it, or like 2020-01-31 09:30");
}

static hst_status read_label(reader *r, hst_error *error)
{
    const csv_cell *date = &r->records.cells[r->columns.label];
    const csv_cell *clock = r->columns.clock == NO_COLUMN ? NULL : date + 1;
    int64_t size = (int64_t)(date->length + 1 + (clock ? clock->length + 1 : 0));
    char *labels = memory_grow(r->result->labels, &r->label_capacity, r->label_size + size, 1,
                               "the dates", error);
    if (!labels)
        return HST_OUT_OF_MEMORY;
    r->result->labels = labels;
    char *label = labels + r->label_size;
    r->label_size += size;
    memcpy(label, date->text, date->length + 1);
    if (clock) {
        label[date->length] = ' ';
        memcpy(label + date->length + 1, clock->text, clock->length + 1);
    }
    return check_order(r, label, error);
}

static int64_t filled_cells(const csv_records *records)
{
    int64_t count = records->count;
    while (count > 0 && records->cells[count - 1].length == 0)
        count--;
    return count;
}

static hst_status make_room_for_row(reader *r, hst_error *error)
{
    table *t = r->result;
    table_row *rows =
        memory_grow(t->rows, &r->row_capacity, t->row_count + 1, sizeof *rows, "the rows", error);
    if (!rows)
        return HST_OUT_OF_MEMORY;
    t->rows = rows;
    double *values =
        memory_grow(t->values, &r->value_capacity, (t->row_count + 1) * r->columns.series_count,
                    sizeof *values, "the values", error);
    if (!values)
        return HST_OUT_OF_MEMORY;
    t->values = values;
    return HST_OK;
}

static hst_status read_row(reader *r, hst_error *error)
{
    const csv_columns *columns = &r->columns;
    int64_t filled = filled_cells(&r->records);
    bool is_blank = csv_record_is_blank(&r->records);
    /* In a file of one column, a blank line is how a missing value looks. */
    if (columns->label != NO_COLUMN ? filled == 0 : is_blank && columns->named_count > 1)
        return HST_OK;
    int64_t needed = greater(columns->named_count, greater(columns->label, columns->clock) + 1);
    int64_t found = greater(filled, lesser(r->records.count, needed));
    if (found != needed)
        return FAIL(error, HST_INVALID,
                    "%s, line %" PRId64 ": the row has %" PRId64
                    " cell%s, and the header has %" PRId64 "%s",
                    r->file, r->records.line, found, found == 1 ? "" : "s", needed,
                    r->filled_rows < 3 && found > needed
                        ? "; remove any title above the header, and any comma within a number"
                        : "");
    TRY(make_room_for_row(r, error));
    table *t = r->result;
    t->rows[t->row_count] = (table_row){r->label_size, r->records.line};
    if (columns->label != NO_COLUMN)
        TRY(read_label(r, error));
    double *values = t->values + t->row_count * columns->series_count;
    for (int64_t series = 0; series < columns->series_count; series++)
        TRY(read_value(r, series, &values[series], error));
    t->row_count++;
    if (!is_blank)
        r->filled_rows = t->row_count;
    return HST_OK;
}

static hst_status check_for_numbers(const reader *r, hst_error *error)
{
    for (int64_t series = 0; series < r->columns.series_count; series++)
        if (r->tallies[series].has_number)
            return HST_OK;
    for (int64_t series = 0; series < r->columns.series_count; series++)
        if (r->tallies[series].text_line)
            return refuse_text(r, series, error);
    return FAIL(error, HST_INVALID, "%s has no values%s", r->file,
                r->chosen ? " in the chosen columns" : "");
}

/* Moves the names into the table, leaving out the columns of text. */
static hst_status keep_series(reader *r, hst_error *error)
{
    table *t = r->result;
    csv_columns *columns = &r->columns;
    t->names = memory_new(columns->series_count, sizeof *t->names, "column names", error);
    if (!t->names)
        return HST_OUT_OF_MEMORY;
    for (int64_t series = 0; series < columns->series_count; series++) {
        char **name = &columns->names[columns->series[series]];
        const tally *seen = &r->tallies[series];
        if (seen->text_line) {
            notice("%s: column '%s' is left out, as it holds text ('%s' on line %" PRId64 ")",
                   r->file, *name, seen->text, seen->text_line);
        } else {
            t->names[t->series_count++] = *name;
            *name = NULL;
        }
    }
    int64_t kept = 0;
    for (int64_t row = 0; t->series_count < columns->series_count && row < t->row_count; row++)
        for (int64_t series = 0; series < columns->series_count; series++)
            if (!r->tallies[series].text_line)
                t->values[kept++] = t->values[row * columns->series_count + series];
    return HST_OK;
}

static hst_status name_label(const reader *r, hst_error *error)
{
    const csv_columns *columns = &r->columns;
    if (columns->label == NO_COLUMN)
        return HST_OK;
    bool has_clock = columns->clock != NO_COLUMN;
    char *name = NULL;
    if (asprintf(&name, "%s%s%s", columns->names[columns->label], has_clock ? " " : "",
                 has_clock ? columns->names[columns->clock] : "") < 0)
        return FAIL(error, HST_OUT_OF_MEMORY, "out of memory for column names");
    r->result->label_name = name;
    return HST_OK;
}

static void reverse_rows(table *t)
{
    for (int64_t low = 0, high = t->row_count - 1; low < high; low++, high--) {
        table_row row = t->rows[low];
        t->rows[low] = t->rows[high];
        t->rows[high] = row;
        for (int64_t series = 0; series < t->series_count; series++) {
            double value = t->values[low * t->series_count + series];
            t->values[low * t->series_count + series] = t->values[high * t->series_count + series];
            t->values[high * t->series_count + series] = value;
        }
    }
}

static hst_status put_oldest_first(const reader *r, hst_error *error)
{
    table *t = r->result;
    timeline_order order = timeline_result(&r->times);
    if (!r->columns.is_dated) {
        bool counts_up = t->label_name && !r->order_is_unknown && order == OLDEST_FIRST;
        if (!counts_up && r->columns.named_count > 1)
            notice("%s has no column of dates, so its first row is taken as the oldest", r->file);
        return HST_OK;
    }
    if (order == ORDER_AMBIGUOUS)
        return FAIL(error, HST_INVALID,
                    "%s, line %" PRId64 ": the dates from '%s' on rise or fall depending on which "
                    "field is the day; write them like 2020-01-31",
                    r->file, t->rows[0].line, table_label(t, 0));
    if (r->first_repeat_line)
        notice("%s, line %" PRId64 ": '%s' repeats the row before; each row still counts as a step",
               r->file, r->first_repeat_line, t->label_name);
    if (order == NEWEST_FIRST) {
        notice("%s has its newest row first; the rows are put oldest first", r->file);
        reverse_rows(t);
    }
    return HST_OK;
}

static hst_status read_table(reader *r, const word_list *wanted, hst_error *error)
{
    TRY(csv_columns_read(&r->records, wanted, &r->columns, error));
    r->tallies = memory_new(r->columns.series_count, sizeof *r->tallies, "the columns", error);
    if (!r->tallies)
        return HST_OUT_OF_MEMORY;
    int64_t first_line = r->records.line;
    while (r->records.count > 0) {
        TRY(read_row(r, error));
        TRY(csv_records_next(&r->records, error));
    }
    r->result->row_count = r->filled_rows;
    TRY(check_for_numbers(r, error));
    if (!r->columns.has_header)
        notice("%s has no header, so line %" PRId64 " is read as data", r->file, first_line);
    TRY(name_label(r, error));
    TRY(keep_series(r, error));
    return put_oldest_first(r, error);
}

hst_status table_read(input *in, const reading *how, table *result, hst_error *error)
{
    const word_list *wanted = &how->columns;
    *result = (table){0};
    reader r = {.file = in->name, .records.in = in, .chosen = wanted->count > 0, .result = result};
    hst_status status = read_table(&r, wanted, error);
    free(r.tallies);
    csv_columns_free(&r.columns);
    csv_records_free(&r.records);
    return status;
}

void table_free(table *result)
{
    for (int64_t series = 0; series < result->series_count; series++)
        free(result->names[series]);
    free(result->names);
    free(result->label_name);
    free(result->values);
    free(result->rows);
    free(result->labels);
    *result = (table){0};
}

hst_array table_series(const table *result)
{
    hst_array rows =
        hst_array_matrix(result->values, NULL, HST_F64, result->row_count, result->series_count);
    return matrix_transposed(&rows);
}

const char *table_label(const table *result, int64_t row)
{
    return result->labels + result->rows[row].label;
}
