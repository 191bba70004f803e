/* What each column of a CSV file is for: a label, a key that tells series apart, or values. */
#ifndef HURSTLE_CLI_CSV_COLUMNS_H
#define HURSTLE_CLI_CSV_COLUMNS_H

#include "csv/label.h"

typedef enum key_certainty {
    KEY_POSSIBLE, /* any column of text */
    KEY_NAMED,    /* such as "ticker" */
    KEY_GIVEN,    /* by --by */
} key_certainty;

typedef struct csv_columns {
    csv_label label;
    int64_t key; /* or NO_COLUMN */
    key_certainty certainty;
    int64_t *series; /* the columns to read */
    int64_t series_count;
    int64_t *bookkeeping; /* further times, which are left out */
    int64_t bookkeeping_count;
    bool *is_taken;
} csv_columns;

/* Call csv_columns_free on failure too. */
hst_status csv_columns_choose(const csv_sample *sample, const csv_header *header,
                              const reading *how, csv_columns *columns, hst_error *error);
void csv_columns_free(csv_columns *columns);

#endif
