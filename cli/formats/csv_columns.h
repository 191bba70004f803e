/* What each column of a CSV file is, judged from its first two records. */
#ifndef HURSTLE_CLI_FORMATS_CSV_COLUMNS_H
#define HURSTLE_CLI_FORMATS_CSV_COLUMNS_H

#include "arguments.h"
#include "formats/csv_records.h"

enum { NO_COLUMN = -1 };

typedef struct csv_columns {
    char **names;
    int64_t count;
    int64_t named_count; /* leaving out nameless ones at the end, as a trailing comma makes */
    bool has_header;
    int64_t label;   /* the date or index column, or NO_COLUMN */
    int64_t clock;   /* a time of day that completes the date, or NO_COLUMN */
    bool is_dated;   /* the label is a time, so it settles the order of the rows */
    int64_t *series; /* the columns to read */
    int64_t series_count;
} csv_columns;

/* Reads the header, if there is one, and leaves `records` on the first row of data. Call
 * csv_columns_free on failure too. */
hst_status csv_columns_read(csv_records *records, const word_list *wanted, csv_columns *columns,
                            hst_error *error);
void csv_columns_free(csv_columns *columns);

/* A number, or NaN for an empty cell or a missing-value marker. */
bool csv_value_parse(const char *text, double *value);

#endif
