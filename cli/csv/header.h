/* Where the data of a CSV file begins, and what its columns are called. */
#ifndef HURSTLE_CLI_CSV_HEADER_H
#define HURSTLE_CLI_CSV_HEADER_H

#include "csv/sample.h"

enum { NO_COLUMN = -1 };

typedef struct csv_header {
    char **names;
    int64_t count;        /* leaving out nameless columns at the end, as a trailing comma makes */
    int64_t line;         /* of the names; 0 if they are made up */
    bool is_layered;      /* names are joined from several rows, as Close_AAPL */
    bool is_comment;      /* names are the words of a comment */
    int64_t first_row;    /* of data, in the sample */
    int64_t first_line;   /* and in the file */
    int64_t passed_line;  /* the first above the data that is neither blank nor names */
    int64_t passed_count; /* of such lines */
} csv_header;

/* Call csv_header_free on failure too. */
hst_status csv_header_find(const csv_sample *sample, const reading *how, csv_header *header,
                           hst_error *error);
void csv_header_free(csv_header *header);

/* An exact name comes first, then a name in another letter case, then a position. */
hst_status csv_header_look_up(const csv_header *header, const char *file, const char *wanted,
                              int64_t *column, hst_error *error);

#endif
