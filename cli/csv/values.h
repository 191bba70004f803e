/* Reads the numbers of one CSV column, in the notation that it or the rest of the file shows. */
#ifndef HURSTLE_CLI_CSV_VALUES_H
#define HURSTLE_CLI_CSV_VALUES_H

#include "csv/columns.h"

/* A number such as -999 or 99.99, which files use to mark a missing value. */
typedef struct sentinel {
    double value;
    int64_t line; /* the first that has it, or 0 if there is none */
} sentinel;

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
    bool has_number;
    int64_t text_line; /* of the first cell of text, or 0 */
    char text[48];
    double min; /* of the numbers that are not all nines */
    double max;
    sentinel lowest; /* of those that are */
    sentinel highest;
} csv_values;

/* Fills one for each of the series. */
void csv_values_start(const csv_sample *sample, const csv_header *header,
                      const csv_columns *columns, const reading *how, csv_values *series);

/* NaN for a missing value, and for text. */
hst_status csv_values_read(csv_values *series, const csv_records *record, double *value,
                           hst_error *error);

/* After the last row. Refuses a number of nines that lies far outside the others. */
hst_status csv_values_check_sentinels(const csv_values *series, hst_error *error);

/* The error for its first cell of text. */
hst_status csv_values_refuse(const csv_values *series, hst_error *error);

#endif
