/* Splits CSV text into records of cells: commas between cells; LF, CRLF or CR between records;
 * double quotes around a cell that holds any of these, and doubled within it. */
#ifndef HURSTLE_CLI_FORMATS_CSV_RECORDS_H
#define HURSTLE_CLI_FORMATS_CSV_RECORDS_H

#include "io/input.h"

typedef struct csv_cell {
    char *text; /* without quotes or the spaces around it; valid until the next record */
    size_t length;
    bool quoted;
} csv_cell;

typedef struct csv_records {
    input *in;
    csv_cell *cells;
    int64_t count; /* 0 at the end of the input */
    int64_t line;  /* where the record begins, from 1 */

    int64_t cell_capacity;
    int64_t lines_read;
    char *buffer;
    int64_t capacity;
    int64_t start;
    int64_t end;
    bool ended;
} csv_records;

/* Start from {.in = ...}. */
hst_status csv_records_next(csv_records *records, hst_error *error);
void csv_records_free(csv_records *records);

/* A line with nothing on it, as opposed to one empty cell in quotes. */
bool csv_record_is_blank(const csv_records *records);

#endif
