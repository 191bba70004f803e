/* A CSV file's series in memory, oldest row first. */
#ifndef HURSTLE_CLI_CSV_TABLE_H
#define HURSTLE_CLI_CSV_TABLE_H

#include "csv/reading.h"
#include "io/input.h"

typedef struct table_row {
    int64_t label; /* its offset in `labels` */
    int64_t line;
} table_row;

typedef struct table {
    const char *file;
    char *label_name; /* of the date or index column; NULL if there is none */
    char **names;
    int64_t series_count;
    double *values; /* row after row; NaN where a value is missing */
    table_row *rows;
    int64_t row_count;
    char *labels;
    unsigned ways; /* a bit for each of timeline.h's that fits the labels; 0 if they are no times */
    /* If rows were split by a key, the line of each row and key, or 0. Keys vary fastest in both
     * this and the series. */
    int64_t *key_lines;
    int64_t key_count;
} table;

/* Reads the columns that `how` names or numbers, or failing that, all that hold numbers but the
 * date or index. Call table_free on failure too. */
hst_status table_read(input *in, const reading *how, table *result, hst_error *error);
void table_free(table *result);

/* A view of shape (series, rows). */
hst_array table_series(const table *result);
/* For a table that has a label column. */
const char *table_label(const table *result, int64_t row);
/* The line of the file that a value came from, or else that of its row's date. */
int64_t table_line(const table *result, int64_t series, int64_t row);

/* How many rows are dated up to the end of `date`: a year, quarter, month, day or time. */
hst_status table_rows_until(const table *result, const char *date, int64_t *count,
                            hst_error *error);

#endif
