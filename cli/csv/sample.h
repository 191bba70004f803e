/* The first rows of a CSV file, from which its delimiter, header and columns are judged. */
#ifndef HURSTLE_CLI_CSV_SAMPLE_H
#define HURSTLE_CLI_CSV_SAMPLE_H

#include "csv/reading.h"
#include "csv/records.h"

typedef enum cell_kind {
    CELL_MISSING,
    CELL_NUMBER,
    CELL_TIMESTAMP,
    CELL_TEXT,
    CELL_KINDS
} cell_kind;

typedef struct sample_cell {
    const char *text;
    cell_kind kind;
    bool quoted;
} sample_cell;

typedef struct sample_row {
    int64_t line;
    int64_t first; /* in `cells` */
    int64_t count;
    int64_t filled;     /* cells up to the last that is not empty */
    int64_t data_bytes; /* in numbers and timestamps, each with its delimiter */
} sample_row;

typedef struct csv_sample {
    csv_records text;
    sample_row *rows;
    int64_t row_count;
    sample_cell *cells;
    int64_t width;      /* the count of the rows that hold most of the data */
    int64_t data_bytes; /* in those rows */
    cell_kind *kinds;   /* what most of each column is in them */
    hst_error fault;    /* in the text, that ended the sample early; reading meets it again */

    int64_t row_capacity;
    int64_t cell_count;
    int64_t cell_capacity;
} csv_sample;

/* Finds the delimiter of `records` and samples the rows that come next, without taking them. Call
 * csv_sample_free on failure too. */
hst_status csv_sample_read(csv_records *records, const reading *how, csv_sample *sample,
                           hst_error *error);
void csv_sample_free(csv_sample *sample);

/* An empty cell past the end of the row. */
sample_cell csv_sample_cell(const csv_sample *sample, int64_t row, int64_t column);

static inline cell_kind csv_sample_kind(const csv_sample *sample, int64_t column)
{
    return column < sample->width ? sample->kinds[column] : CELL_MISSING;
}

#endif
