/* Splits CSV text into records of cells: a delimiter between cells; LF, CRLF or CR between records;
 * double quotes around a cell that holds any of these, and doubled within it. */
#ifndef HURSTLE_CLI_CSV_RECORDS_H
#define HURSTLE_CLI_CSV_RECORDS_H

#include "csv/decoder.h"

/* Of a record. The series' names are held to the same bytes, since joining multiplies them. */
enum { CSV_MAX_LINE = 1 << 27, CSV_MAX_CELLS = 1 << 22 };

typedef struct csv_cell {
    char *text; /* without quotes or the spaces around it; valid until the next record */
    size_t length;
    bool quoted;
} csv_cell;

typedef struct csv_records {
    decoder *from;
    char delimiter;     /* a space stands for any run of spaces and tabs, and NUL for one column */
    uint64_t last_line; /* no record that begins after it is read; 0 for no limit */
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

/* Start from {.from = ...}. */
hst_status csv_records_next(csv_records *records, hst_error *error);
void csv_records_free(csv_records *records);

/* Passes over lines, whatever they hold, until `count` have been read in all. */
hst_status csv_records_skip_to(csv_records *records, uint64_t count, hst_error *error);

/* Makes `copy` read the lines that come next, without taking them from `records`. Their cells stay
 * valid until `copy` is freed, which it must be on failure too. */
hst_status csv_records_preview(csv_records *records, csv_records *copy, hst_error *error);

/* Refuses names that take more `bytes` together than a line may. */
hst_status csv_check_names(const char *file, int64_t bytes, hst_error *error);

/* A line with nothing on it, as opposed to one empty cell in quotes. */
bool csv_record_is_blank(const csv_records *records);
/* The number of cells up to the last that is not empty. */
int64_t csv_record_filled(const csv_records *records);

static inline const char *csv_record_text(const csv_records *records, int64_t column)
{
    return column < records->count ? records->cells[column].text : "";
}

#endif
