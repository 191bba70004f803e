/* Reads the numbers of one CSV column, in the notation that it or the rest of the file shows. */
#ifndef HURSTLE_CLI_CSV_VALUES_H
#define HURSTLE_CLI_CSV_VALUES_H

#include "csv/columns.h"

/* A column that has only text is left out; a mixture of text and numbers is refused. */
typedef struct csv_values {
    const reading *how;
    const char *file;
    const char *name;
    int64_t column;
    decimal_mark mark;         /* MARK_AUTO until a cell shows it */
    bool points_are_ambiguous; /* 1.234 is not enough to show it, as in a file with semicolons */
    bool may_be_key;
    bool has_header;
    const char *currency;
    bool has_percent;
    bool has_number;
    int64_t text_line; /* of the first cell of text, or 0 */
    char text[48];
} csv_values;

/* Fills one for each of the series. */
void csv_values_start(const csv_sample *sample, const csv_header *header,
                      const csv_columns *columns, const reading *how, csv_values *series);

/* NaN for a missing value, and for text. */
hst_status csv_values_read(csv_values *series, const csv_records *record, double *value,
                           hst_error *error);

/* The error for its first cell of text. */
hst_status csv_values_refuse(const csv_values *series, hst_error *error);

#endif
