/* A CSV file's series in memory, with the rows as the file has them. */
#ifndef HURSTLE_CLI_CSV_TABLE_H
#define HURSTLE_CLI_CSV_TABLE_H

#include "csv/reading.h"
#include "io/input.h"

/* The text of one column that is no series. */
typedef struct text_column {
    char *name;
    char *text;       /* each cell ends in a zero */
    int64_t *offsets; /* of each row's cell */
    int64_t size;
    int64_t text_capacity;
    int64_t row_capacity;
    bool varies;
} text_column;

/* How a column spells its numbers. */
typedef struct number_style {
    decimal_mark mark;
    bool is_percent;
} number_style;

enum { KEY_COLUMN = HST_TIME_PARTS };

typedef struct table {
    const char *file;
    char **names;
    number_style *styles;
    int64_t series_count;
    double *values; /* row after row; NaN where a value is missing */
    int64_t *lines; /* of each row */
    int64_t row_count;
    hst_roles roles;
    text_column texts[HST_TIME_PARTS + 1]; /* with no name for those that the file lacks */
    char *label_name; /* of the times, with those of their parts; NULL if there are none */
} table;

/* Reads the columns that `how` names or numbers, or failing that, all that hold numbers but the
 * times and the key. Call table_free on failure too. */
hst_status table_read(input *in, const reading *how, table *result, hst_error *error);
void table_free(table *result);

/* The library's view of it, to be arranged as the flags say. */
hst_table table_view(const table *result, const reading *how);

/* The library warns of a number such as -999. Here --na can settle it, so it is refused. */
hst_status table_refuse_sentinel(const table *result, const hst_report *report, hst_error *error);

static inline const char *text_column_cell(const text_column *column, int64_t row)
{
    return column->text + column->offsets[row];
}

/* Sets the cell of the next row. Calls that follow may share the text of the last. */
hst_status text_column_add(text_column *column, int64_t row, const char *text, hst_error *error);

#endif
