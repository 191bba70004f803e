/* Writes CSV a cell at a time. A failed write is remembered, and reported by csv_end_row. */
#ifndef HURSTLE_CLI_CSV_WRITE_H
#define HURSTLE_CLI_CSV_WRITE_H

#include "io/output.h"

/* Start from {.out = ..., .error = ...}. */
typedef struct csv_writer {
    output *out;
    hst_error *error;
    hst_status status;
    int64_t cells_in_row;
    bool row_has_text;
    size_t used;
    char buffer[1 << 16];
} csv_writer;

/* Text that a spreadsheet would run as a formula gets an apostrophe in front. */
void csv_put_text(csv_writer *writer, const char *text);
/* A NaN is an empty cell. */
void csv_put_number(csv_writer *writer, double value, hst_dtype dtype);
hst_status csv_end_row(csv_writer *writer);
hst_status csv_flush(csv_writer *writer);

/* Writes to standard output the rows that `put_rows` makes. */
hst_status csv_print(hst_status (*put_rows)(const void *context, csv_writer *writer),
                     const void *context, hst_error *error);

#endif
